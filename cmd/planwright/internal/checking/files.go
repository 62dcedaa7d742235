package checking

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files are the paths to check, by kind. A model may also be the name of a standard one.
type Files struct{ Rules, Models, Catalogs, Dialects []string }

// Add takes in a file by its extension, or the rules, models, dialects and catalog.yaml that lie directly in a folder.
func (f *Files) Add(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return f.addFolder(path)
	}
	kind := f.kindOf(path)
	if kind == nil {
		return fmt.Errorf("%s: expected a .rules file, a .cost file, a .dialect file, or a catalog in a .yaml or .sql file", path)
	}
	add(kind, path)
	return nil
}

func (f *Files) addFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	found := false
	for _, entry := range entries {
		name := entry.Name()
		// Other YAML and SQL files are seldom catalogs.
		kind := f.kindOf(name)
		if kind == nil || kind == &f.Catalogs && !strings.EqualFold(name, "catalog.yaml") || entry.IsDir() || name[0] == '.' {
			continue
		}
		add(kind, filepath.Join(folder, name))
		found = true
	}
	if !found {
		return fmt.Errorf("%s: the folder has no .rules file, .cost file or catalog.yaml", folder)
	}
	return nil
}

func (f *Files) kindOf(path string) *[]string {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".rules":
		return &f.Rules
	case ".cost":
		return &f.Models
	case ".dialect":
		return &f.Dialects
	case ".yaml", ".yml", ".sql":
		return &f.Catalogs
	}
	return nil
}

func add(paths *[]string, path string) {
	if !slices.ContainsFunc(*paths, func(other string) bool { return filepath.Clean(other) == filepath.Clean(path) }) {
		*paths = append(*paths, path)
	}
}
