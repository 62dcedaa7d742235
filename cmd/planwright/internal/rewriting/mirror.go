package rewriting

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/draft"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
)

// mirror writes a file for each input file. A file gets its text only when all of that is written.
type mirror struct {
	targets map[string]string // by the input's path
	current *mirrored
	out     *bufio.Writer
	// linked wait for the end of the input, which may have them under their other names.
	linked []*mirrored
	// unwritten has why some files that were to change in place have not.
	unwritten []error
}

// mirrored is a file that is being written.
type mirrored struct {
	path             string
	inPlace, changed bool
	draft            *draft.Draft
	// refusal says why it has no draft. That matters only if it changes.
	refusal error
}

// newMirror writes below a folder, or with none, over the files themselves.
func newMirror(folder string, files []input.File) (*mirror, error) {
	if len(files) == 0 {
		return nil, errors.New("--out and --in-place are for files and folders; they cannot take -e or standard input")
	}
	m := &mirror{targets: map[string]string{}, out: bufio.NewWriter(nil)}
	sources := map[string]string{}
	for _, file := range files {
		target := filepath.Join(folder, file.Below)
		if folder == "" {
			target = file.Path
		}
		if other, taken := sources[target]; taken {
			return nil, fmt.Errorf("%s and %s would both be written to %s; name a folder that holds them both", other, file.Path, target)
		}
		sources[target], m.targets[file.Path] = file.Path, target
	}
	return m, os.MkdirAll(cmp.Or(folder, "."), 0o777)
}

func (m *mirror) write(r *report.Rewrite) error {
	item := r.Item
	if item.First {
		if err := m.finish(true); err != nil {
			return err
		}
		if err := m.open(item.Path); err != nil {
			return err
		}
	}
	text := r.Text
	switch {
	case item.Record != "" && r.Changed():
		text = withSQL(item.Record, r.Text) + "\n"
	case item.Record != "":
		text = item.Record + "\n"
	case item.Err != nil: // the rest of the file could not be read
		return m.finish(false)
	}
	if m.current == nil {
		return nil
	}
	m.current.changed = m.current.changed || r.Changed()
	_, err := m.out.WriteString(text)
	return err
}

// open starts the target. A new one has no more permissions than the source has.
func (m *mirror) open(source string) (err error) {
	f := &mirrored{path: m.targets[source]}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
		return err
	}
	if f.inPlace = isSameEntry(source, f.path); f.inPlace {
		f.draft, f.refusal = draft.Of(f.path)
	} else {
		mode := os.FileMode(0o666)
		if info, err := os.Stat(source); err == nil {
			mode = info.Mode().Perm()
		}
		if f.draft, err = draft.New(f.path, mode); err != nil {
			return err
		}
	}
	if m.current = f; f.draft == nil {
		m.out.Reset(io.Discard)
	} else {
		m.out.Reset(f.draft)
	}
	return nil
}

// isSameEntry reports whether two paths are one name in one folder. A link to a source from another folder is not:
// writing through it would change the source.
func isSameEntry(a, b string) bool {
	first, errA := os.Stat(filepath.Dir(a))
	second, errB := os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(first, second) && filepath.Base(a) == filepath.Base(b)
}

// finish ends the current file.
func (m *mirror) finish(complete bool) error {
	f := m.current
	if m.current = nil; f == nil {
		return nil
	}
	switch err := m.out.Flush(); {
	case f.draft == nil:
		if complete && f.changed {
			m.unwritten = append(m.unwritten, f.failure(f.refusal))
		}
		return nil
	case err != nil || !complete || f.inPlace && !f.changed:
		return f.failure(errors.Join(err, f.draft.Discard()))
	case f.draft.IsLinked():
		m.linked = append(m.linked, f)
		return f.failure(f.draft.Close())
	}
	return f.failure(f.draft.Commit())
}

func (f *mirrored) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s was not written: %w", f.path, err)
}

func (m *mirror) close(complete bool) error {
	err := m.finish(complete)
	for _, f := range m.linked {
		err = errors.Join(err, f.failure(f.draft.Commit()))
	}
	return err
}

// withSQL gives a record with another value for "sql", and its other fields as they are written if it is well formed.
func withSQL(record, text string) string {
	var from, to int
	decoder := json.NewDecoder(strings.NewReader(record))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var value json.RawMessage
		key, _ := decoder.Token() // if it fails, so does Decode
		err = decoder.Decode(&value)
		if name, _ := key.(string); strings.EqualFold(name, "sql") {
			to = int(decoder.InputOffset())
			from = to - len(value)
		}
	}
	quoted, _ := report.Line(text) // a string always encodes
	if to == 0 || !json.Valid([]byte(record)) {
		return `{"sql":` + strings.TrimSuffix(quoted, "\n") + "}"
	}
	return record[:from] + strings.TrimSuffix(quoted, "\n") + record[to:]
}
