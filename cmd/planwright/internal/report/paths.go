package report

import (
	"io"
)

// Paths lists the files that a command wrote.
func Paths(out io.Writer, format string, paths []string) error {
	type record struct {
		ID string `json:"id"`
	}
	for _, path := range paths {
		text := path + "\n"
		if format == JSON {
			text, _ = Line(record{path}) // a string always encodes
		}
		if _, err := io.WriteString(out, text); err != nil {
			return err
		}
	}
	return nil
}
