package playground

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

//go:generate go run ./generate

//go:embed all:prebuilt
var prebuilt embed.FS

const (
	module = "github.com/planwright/planwright"
	// home is this package's folder in the repository.
	home = "cmd/planwright/internal/playground"
)

// Site gives the files that were embedded, or else builds them in the user's cache and tells progress so.
func Site(ctx context.Context, progress io.Writer) (fs.FS, error) {
	if _, err := fs.Stat(prebuilt, "prebuilt/site/"+frontPage); err == nil {
		return fs.Sub(prebuilt, "prebuilt/site")
	}
	repository, err := findRepository()
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("there is no folder to build the playground in: %w", err)
	}
	// Each clone and each release has a folder of its own.
	folder := filepath.Join(cache, "planwright", "playground", fmt.Sprintf("%.6x", sha256.Sum256([]byte(repository))))
	if _, err := os.Stat(filepath.Join(folder, frontPage)); err != nil {
		fmt.Fprintln(progress, "Compiling the optimizer to WebAssembly. This takes a minute or two, the first time only.")
	}
	return os.DirFS(folder), Build(ctx, repository, folder)
}

const elsewhere = `use a released binary, which has the playground in it, or run "go run ./cmd/planwright playground" in a clone`

// findRepository looks where this file was compiled. A build with -trimpath does not know that, and then the working
// folder is tried.
func findRepository() (string, error) {
	_, file, _, _ := runtime.Caller(0)
	working, _ := os.Getwd()
	for _, folder := range []string{filepath.Dir(file), working} {
		for ; filepath.IsAbs(folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			text, _ := os.ReadFile(filepath.Join(folder, "go.mod"))
			if words := strings.Fields(string(text)); len(words) > 1 && words[1] == module {
				return folder, nil
			}
		}
	}
	return "", errors.New("this binary was built without the playground, and its source is not here to build it from\n" + elsewhere)
}

// Write copies a site into a folder. It replaces the files of an earlier one, and keeps clear of a folder with others.
func Write(site fs.FS, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(filepath.Join(folder, optimizerFile)); err != nil {
		for _, entry := range entries {
			if _, err := fs.Stat(site, entry.Name()); err == nil {
				return fmt.Errorf("%s exists and is no playground's, so nothing was written", filepath.Join(folder, entry.Name()))
			}
		}
	}
	return copyFiles(site, folder)
}
