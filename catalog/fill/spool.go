package fill

import (
	"os"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

const chunkSize = 16 << 10

// spool keeps the rows of any number of fragments in one temporary file, in chunks of whole lines.
type spool struct {
	file *os.File // nil until a chunk is full
	size int64
	row  []algebra.Datum
}

// part is one fragment's rows: its chunks, and then the lines that fill none.
type part struct {
	rows   int
	chunks []chunk
	rest   []byte
}

type chunk struct {
	offset int64
	length int
}

func (s *spool) close() {
	if s.file != nil && s.file.Close() == nil {
		_ = os.Remove(s.file.Name())
	}
}

// add takes some columns from a row of a table.
func (s *spool) add(p *part, columns []int, values []algebra.Datum) (err error) {
	s.row = s.row[:0]
	for _, position := range columns {
		s.row = append(s.row, values[position])
	}
	p.rows++
	if p.rest = site.AppendRow(p.rest, s.row); len(p.rest) < chunkSize {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "planwright-data"); err != nil {
			return err
		}
		// Where an open file can lose its name, it is gone however the process ends.
		_ = os.Remove(s.file.Name())
	}
	_, err = s.file.WriteAt(p.rest, s.size)
	p.chunks = append(p.chunks, chunk{s.size, len(p.rest)})
	s.size, p.rest = s.size+int64(len(p.rest)), p.rest[:0]
	return err
}

// reader reads a finished part back. Several may run at once.
func (p *part) reader(file *os.File, types []algebra.Type) site.Rows {
	return func(emit site.Emit) error {
		row := make([]algebra.Datum, len(types))
		emitLines := func(text []byte) error {
			for line := range strings.Lines(string(text)) {
				if err := site.ParseRow(line, types, row); err != nil {
					return err
				}
				if err := emit(row); err != nil {
					return err
				}
			}
			return nil
		}
		for _, c := range p.chunks {
			text := make([]byte, c.length)
			if _, err := file.ReadAt(text, c.offset); err != nil {
				return err
			}
			if err := emitLines(text); err != nil {
				return err
			}
		}
		return emitLines(p.rest)
	}
}
