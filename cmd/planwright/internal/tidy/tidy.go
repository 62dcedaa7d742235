package tidy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/draft"
	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/diag"
)

// standardInput is the path that stands for it.
const standardInput = "-"

// Job is one run of the formatter.
type Job struct {
	// Check counts a file that would change as failed, and Diff shows the changes. With either, nothing is written.
	Check, Diff bool
	In          io.Reader
	Out, Err    io.Writer
}

// Run formats files and folders, or with none, standard input.
func (j Job) Run(arguments []string) error {
	paths, err := find(arguments)
	if err != nil {
		return err
	}
	tally := batch.Failure{Total: len(paths)}
	for _, path := range paths {
		changed, err := j.format(path)
		if err != nil {
			fmt.Fprintln(j.Err, err)
		}
		if err != nil || changed && j.Check {
			tally.Failed++
		}
	}
	if tally.Failed > 0 {
		return &tally
	}
	return nil
}

func find(arguments []string) (paths []string, err error) {
	if len(arguments) == 0 {
		return []string{standardInput}, nil
	}
	for _, root := range arguments {
		if info, err := os.Stat(root); root == standardInput || err == nil && !info.IsDir() {
			paths = append(paths, root)
			continue
		} else if err != nil {
			return nil, err
		}
		before := len(paths)
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch extension := strings.ToLower(filepath.Ext(path)); {
			case err != nil:
				return fmt.Errorf("%s: %w", root, err)
			case path != "." && strings.HasPrefix(entry.Name(), "."):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case !entry.IsDir() && (extension == ".rules" || extension == ".cost"):
				paths = append(paths, filepath.Join(root, path))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(paths) == before {
			return nil, fmt.Errorf("%s has no .rules or .cost file", root)
		}
	}
	return paths, nil
}

func (j Job) format(path string) (changed bool, err error) {
	source, err := j.read(path)
	if err != nil {
		return false, err
	}
	text, err := dsl.Format(source)
	if err != nil {
		return false, err
	}
	switch changed = text != source.Text; {
	case j.Diff:
		_, err = io.WriteString(j.Out, udiff.Unified(source.Name, source.Name, source.Text, text))
	case path == standardInput && !j.Check:
		_, err = io.WriteString(j.Out, text)
	case changed:
		if !j.Check {
			if err := replace(path, text); err != nil {
				return false, fmt.Errorf("%s was not written: %w", path, err)
			}
		}
		_, err = fmt.Fprintln(j.Out, source.Name)
	}
	return changed, err
}

func (j Job) read(path string) (diag.Source, error) {
	if path != standardInput {
		return diag.ReadFile(path)
	}
	text, err := io.ReadAll(io.LimitReader(diag.Decode(j.In), diag.MaxFileSize+1))
	if len(text) > diag.MaxFileSize {
		err = fmt.Errorf("standard input is larger than the limit of %d MiB", diag.MaxFileSize>>20)
	}
	return diag.Source{Name: "<stdin>", Text: string(text)}, err
}

func replace(path, text string) error {
	d, err := draft.Of(path)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(d, text); err != nil {
		return errors.Join(err, d.Discard())
	}
	return d.Commit()
}
