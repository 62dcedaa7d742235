// Package migrations reads a folder of migrations as the tools that apply them do: the scripts that go up, in the
// order of their versions. It knows each tool by its names for files and its marks inside them, and needs no setting.
package migrations
