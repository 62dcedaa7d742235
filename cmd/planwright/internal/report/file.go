package report

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
)

// WriteFile writes a file whole or not at all, and makes its folder if need be.
func WriteFile(path, text string) error {
	draft := filepath.Join(filepath.Dir(path), ".planwright-"+rand.Text())
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(draft, []byte(text), 0o666)
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // it may never have been made
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return nil
}
