package project

import (
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Example is a folder of files, and the projects that its commands make of them.
type Example struct {
	Title   string   `json:"title"`
	Presets []Preset `json:"presets"`
}

// Preset is the project of one command.
type Preset struct {
	Name string `json:"name"`
	// Tab is the output that the command is about.
	Tab     string  `json:"tab"`
	Project Project `json:"project"`
}

var (
	indexRow = regexp.MustCompile(`(?m)^\| \[[^]]+\]\(([\w-]+)(?:/README\.md)?\) \|`)
	heading  = regexp.MustCompile(`(?m)^# (.+)`)
	prompt   = regexp.MustCompile(`(?m)^\$ (planwright (?:.*\\\n)*.*)`)
)

// Examples reads the commands on the pages under examples/, in the order of its index. One with no preset is left out.
func Examples(repository fs.FS) (examples []Example, err error) {
	index, err := fs.ReadFile(repository, "examples/README.md")
	if err != nil {
		return nil, err
	}
	for _, row := range indexRow.FindAllSubmatch(index, -1) {
		folder := path.Join("examples", string(row[1]))
		page, err := fs.ReadFile(repository, folder+"/README.md")
		if err != nil {
			return nil, err
		}
		text, title := strings.ReplaceAll(string(page), "\r\n", "\n"), string(row[1])
		if found := heading.FindStringSubmatch(text); found != nil {
			title = found[1]
		}
		var lines []string
		for _, found := range prompt.FindAllStringSubmatch(text, -1) {
			lines = append(lines, strings.ReplaceAll(found[1], "\\\n", " "))
		}
		example, err := NewExample(repository, folder, title, lines...)
		if err != nil {
			return nil, err
		}
		if example.Presets != nil {
			examples = append(examples, example)
		}
	}
	return examples, nil
}

// NewExample makes a preset of each command line that the page can follow. Its paths are within the folder, whether or
// not they begin with it.
func NewExample(repository fs.FS, folder, title string, lines ...string) (Example, error) {
	example := Example{Title: title}
	files, err := fs.Sub(repository, folder)
	if err != nil {
		return example, err
	}
	var commands []command
	for _, line := range lines {
		c, ok := parseCommand(strings.ReplaceAll(line, folder+"/", ""))
		if !ok {
			continue
		}
		p, err := c.project(files)
		if err != nil {
			return example, fmt.Errorf("%s: %s: %w", folder, line, err)
		}
		if !slices.ContainsFunc(example.Presets, func(other Preset) bool { return reflect.DeepEqual(other.Project, p) }) {
			example.Presets, commands = append(example.Presets, Preset{Tab: c.tab, Project: p}), append(commands, c)
		}
	}
	for i, c := range commands {
		example.Presets[i].Name = c.nameAmong(commands)
	}
	return example, nil
}

func (c command) project(files fs.FS) (p Project, err error) {
	p = Project{
		Query: []File{{Name: "query.sql", Text: c.sql}}, Rules: []File{{Name: "mine.rules"}}, Model: []File{{Name: "mine.cost"}},
		Options: c.options,
	}
	for pane, name := range map[*[]File]string{&p.Catalog: c.catalog, &p.Query: c.query, &p.Rules: c.rules, &p.Model: c.model} {
		if name == "" {
			continue
		}
		if *pane, err = withNamed(files, name); err != nil {
			return p, err
		}
	}
	return p, nil
}

var (
	comment  = regexp.MustCompile(`(?m)(?:#|//|--) .*`)
	fileName = regexp.MustCompile(`[\w./-]+\.\w+`)
)

// withNamed reads a file, and then those that it names, and so on.
func withNamed(files fs.FS, first string) (read []File, err error) {
	for names := []string{first}; len(read) < len(names); {
		name := names[len(read)]
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		read = append(read, File{Name: name, Text: string(text)})
		for _, named := range fileName.FindAllString(comment.ReplaceAllString(string(text), ""), -1) {
			named = path.Join(path.Dir(name), named)
			if _, err := fs.Stat(files, named); err == nil && !slices.Contains(names, named) {
				names = append(names, named)
			}
		}
	}
	return read, nil
}
