// Package explain holds the flags that ask what the rules did, --trace, --why and --stats, and gathers the answers.
package explain
