package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/planwright/planwright/dsl/diag"
)

// stdinPath is the argument that means standard input.
const stdinPath = "-"

// Item is one statement, or one tree in the algebra notation.
type Item struct {
	// ID is the given one, or the file's path, with ":N" added where it holds several.
	ID string
	// NumericID says that the ID was given as a JSON number.
	NumericID bool
	// Path is the file that it came from, or "" for -e and standard input.
	Path   string
	Source diag.Source
	// Record is the line of JSON that it came from, if it did.
	Record string
	// First marks the first item of a file, of -e or of standard input.
	First bool
	// Tree marks a whole text that is in the algebra notation.
	Tree bool
	// Blank marks text that has only space and comments.
	Blank bool
	// Alone says that the command was given nothing else.
	Alone bool
	// Err says why there is no Source.
	Err error
}

// Options says where queries come from, beside the arguments.
type Options struct {
	// Extensions are those of the files that are read from a folder.
	Extensions []string
	texts      []string
}

// AddFlags declares -e.
func (o *Options) AddFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&o.texts, "expression", "e", nil, "take a query from `TEXT`")
}

// Open gives the items of each -e and then of each argument. With neither, it reads stdin.
func (o *Options) Open(args []string, stdin io.Reader) (iter.Seq[Item], error) {
	if len(args)+len(o.texts) == 0 {
		if file, ok := stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			return nil, errors.New("no query is given: name a file or a folder, use -e TEXT, or pipe it in")
		}
		args = []string{stdinPath}
	}
	var origins []iter.Seq[Item]
	for i, text := range o.texts {
		name := "-e"
		if len(o.texts) > 1 {
			name = fmt.Sprintf("-e%d", i+1)
		}
		origins = append(origins, split(strings.NewReader(text), name, ""))
	}
	for _, arg := range args {
		if arg == stdinPath {
			origins = append(origins, readStream(stdin))
			continue
		}
		paths, err := o.files(arg)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			origins = append(origins, readFile(path))
		}
	}
	return func(yield func(Item) bool) {
		for _, origin := range origins {
			first := true
			for item := range origin {
				item.First, first = first, false
				item.Alone = item.Alone && len(origins) == 1
				if !yield(item) {
					return
				}
			}
		}
	}, nil
}

// File is a file that an argument names, itself or by its folder.
type File struct {
	Path string
	// Below is its path within that folder, or its name.
	Below string
	Size  int64
}

// Files lists what [Options.Open] reads. It reports false if some input is no file.
func (o *Options) Files(args []string) (files []File, all bool) {
	all = len(o.texts) == 0 && len(args) > 0
	for _, arg := range args {
		paths, err := o.files(arg)
		if err != nil || arg == stdinPath {
			all = false
			continue
		}
		for _, path := range paths {
			file := File{Path: path, Below: filepath.Base(path)}
			if below, err := filepath.Rel(arg, path); err == nil && path != arg {
				file.Below = below
			}
			if info, err := os.Stat(path); err == nil {
				file.Size = info.Size()
			}
			files = append(files, file)
		}
	}
	return files, all
}

// files gives a file itself, or those in and below a folder, in the order of their names. Hidden ones are left out.
func (o *Options) files(root string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil {
		e := &diag.Error{File: root, Message: errors.Unwrap(err).Error()}
		if strings.ContainsAny(root, " (") && !slices.Contains(o.Extensions, extension(root)) {
			e.Hint = "to give the text of a query, put -e before it"
		}
		return nil, e
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	var paths []string
	// With a separator at its end, a link to a folder is followed.
	start := root + string(filepath.Separator)
	err = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		hidden := path != start && strings.HasPrefix(entry.Name(), ".")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && !entry.IsDir() && slices.Contains(o.Extensions, extension(path)):
			paths = append(paths, path)
		}
		return err
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s: the folder has no %s file", root, strings.Join(o.Extensions, " or "))
	}
	return paths, err
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// WithoutBlanks leaves out the items that have only space and comments.
func WithoutBlanks(items iter.Seq[Item]) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for item := range items {
			if !item.Blank && !yield(item) {
				return
			}
		}
	}
}
