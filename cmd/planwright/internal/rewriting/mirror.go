package rewriting

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
)

// mirror writes a file for each input file. A file gets its name only when all of it is written.
type mirror struct {
	targets map[string]string // by the input's path
	target  string
	draft   *os.File
	out     *bufio.Writer
}

func newMirror(folder string, files []input.File) (*mirror, error) {
	if len(files) == 0 {
		return nil, errors.New("--out mirrors files and folders; it cannot take -e or standard input")
	}
	m := &mirror{targets: map[string]string{}, out: bufio.NewWriter(nil)}
	sources := map[string]string{}
	for _, file := range files {
		target := filepath.Join(folder, file.Below)
		if other, taken := sources[target]; taken {
			return nil, fmt.Errorf("%s and %s would both be written to %s; name a folder that holds them both", other, file.Path, target)
		}
		sources[target], m.targets[file.Path] = file.Path, target
	}
	return m, os.MkdirAll(folder, 0o777)
}

func (m *mirror) write(r *report.Rewrite) error {
	item := r.Item
	if item.First {
		if err := m.close(true); err != nil {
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
		return m.close(false)
	}
	_, err := m.out.WriteString(text)
	return err
}

// open starts a hidden file beside the target, with no more permissions than the source has.
func (m *mirror) open(source string) (err error) {
	m.target = m.targets[source]
	folder := filepath.Dir(m.target)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	mode := os.FileMode(0o666)
	if info, err := os.Stat(source); err == nil {
		mode = info.Mode().Perm()
	}
	m.draft, err = os.OpenFile(filepath.Join(folder, ".planwright-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	m.out.Reset(m.draft)
	return err
}

func (m *mirror) close(complete bool) error {
	draft := m.draft
	if m.draft = nil; draft == nil {
		return nil
	}
	err := errors.Join(m.out.Flush(), draft.Close())
	if complete && err == nil {
		if err = os.Rename(draft.Name(), m.target); err == nil {
			return nil
		}
	}
	if err = errors.Join(err, os.Remove(draft.Name())); err != nil {
		return fmt.Errorf("%s was not written: %w", m.target, err)
	}
	return nil
}

// withSQL gives a well-formed record with another value for "sql", and its other fields as they are written.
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
	return record[:from] + strings.TrimSuffix(quoted, "\n") + record[to:]
}
