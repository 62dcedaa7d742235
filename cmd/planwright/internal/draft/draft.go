package draft

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Draft is the next text of a file. It ends with Commit or Discard.
type Draft struct {
	file                     *os.File
	target                   string
	replaces, linked, closed bool
	failure                  error
}

// New starts a file that will take the place of whatever has its name.
func New(path string, mode fs.FileMode) (*Draft, error) {
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".planwright-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	return &Draft{file: file, target: path}, nil
}

// Of starts another text for a file, which must be writable. Its permissions stay, and so do all links to it.
func Of(path string) (*Draft, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Mode().Perm()&0o200 == 0 {
		return nil, errors.New("it is not a writable file")
	}
	d, err := New(path, 0o600)
	if err != nil {
		return nil, err
	}
	if err := d.file.Chmod(info.Mode().Perm()); err != nil {
		return nil, errors.Join(err, d.Discard())
	}
	d.replaces, d.linked = true, hasOtherNames(info)
	return d, nil
}

func (d *Draft) Write(text []byte) (int, error) { return d.file.Write(text) }

// IsLinked reports whether the file has other hard links. Commit then writes over it, which a reader of it would see.
func (d *Draft) IsLinked() bool { return d.linked }

// Close ends the writing of a draft that is to be committed later.
func (d *Draft) Close() error {
	if !d.closed {
		if d.replaces { // the old text is about to go, so the new must be on disk
			d.failure = d.file.Sync()
		}
		d.closed, d.failure = true, errors.Join(d.failure, d.file.Close())
	}
	return d.failure
}

// Commit gives the file the draft's text.
func (d *Draft) Commit() error {
	err := d.Close()
	switch {
	case err != nil:
	case d.linked:
		err = d.copyOver()
		if errors.Is(err, errCutShort) {
			return err
		}
	default:
		if err = os.Rename(d.file.Name(), d.target); err == nil {
			return nil
		}
	}
	return errors.Join(err, os.Remove(d.file.Name()))
}

var errCutShort = errors.New("it may be cut short")

func (d *Draft) copyOver() error {
	from, err := os.Open(d.file.Name())
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(d.target, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Sync(), to.Close()); err != nil {
		return fmt.Errorf("%w; %w, and its new text is in %s", err, errCutShort, from.Name())
	}
	return nil
}

// Discard leaves the file as it is.
func (d *Draft) Discard() error { return errors.Join(d.file.Close(), os.Remove(d.file.Name())) }
