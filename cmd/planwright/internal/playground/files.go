package playground

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// copyFiles takes a site's files, which are all in one folder.
func copyFiles(from fs.FS, folder string) error {
	entries, err := fs.ReadDir(from, ".")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		content, err := fs.ReadFile(from, entry.Name())
		if err != nil {
			return err
		}
		if err := replace(filepath.Join(folder, entry.Name()), content); err != nil {
			return err
		}
	}
	return nil
}

// replace writes a file in one step, since another process may be serving it.
func replace(path string, content []byte) error {
	draft := fmt.Sprintf("%s.%d", path, os.Getpid())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, content, 0o644); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
