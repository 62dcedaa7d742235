package starter

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// FirstCommand is what to try in the project's folder.
const FirstCommand = "planwright optimize query.sql --rules shop.rules --model wan.cost"

//go:embed project
var embedded embed.FS

// Write copies the project into a folder and gives the paths of its files. If one exists already, it writes none.
func Write(folder string) ([]string, error) {
	project, err := fs.Sub(embedded, "project")
	if err != nil {
		return nil, err
	}
	var paths []string
	err = fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(folder, name)
		if entry.IsDir() {
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				return fmt.Errorf("%s is not a folder, so nothing was written", path)
			}
			return nil
		}
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists already, so nothing was written\nname another folder: planwright init FOLDER", path)
		}
		paths = append(paths, path)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return paths, os.CopyFS(folder, project)
}
