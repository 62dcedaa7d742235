package fill

import (
	"os"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

const chunkSize = 32 << 10

// spool keeps the rows of any number of fragments in one temporary file, in chunks of whole lines.
type spool struct {
	file  *os.File
	size  int64
	parts map[*algebra.Fragment]*part
	row   []algebra.Datum
	err   error // of the first write that failed
}

type part struct {
	rows    int
	pending []byte
	chunks  []chunk
}

type chunk struct {
	offset int64
	length int
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "planwright-load-")
	return &spool{file: file, parts: map[*algebra.Fragment]*part{}}, err
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

// add takes a fragment's columns from a row of its table.
func (s *spool) add(f *algebra.Fragment, values []algebra.Datum) {
	p := s.parts[f]
	if p == nil {
		p = &part{}
		s.parts[f] = p
	}
	s.row = s.row[:0]
	for _, position := range f.Columns {
		s.row = append(s.row, values[position])
	}
	p.rows++
	if p.pending = site.AppendRow(p.pending, s.row); len(p.pending) >= chunkSize {
		s.write(p)
	}
}

func (s *spool) write(p *part) {
	if s.err == nil {
		_, s.err = s.file.Write(p.pending)
	}
	p.chunks = append(p.chunks, chunk{s.size, len(p.pending)})
	s.size, p.pending = s.size+int64(len(p.pending)), p.pending[:0]
}

// flush ends a table.
func (s *spool) flush(t *algebra.Table) error {
	for _, f := range t.Fragments {
		if p := s.parts[f]; p != nil {
			s.write(p)
			p.pending = nil
		}
	}
	return s.err
}

func (s *spool) count(f *algebra.Fragment) int {
	if p := s.parts[f]; p != nil {
		return p.rows
	}
	return 0
}

// of reads a fragment back. Several readers may run at once.
func (s *spool) of(f *algebra.Fragment) site.Rows {
	return func(emit site.Emit) error {
		if s.parts[f] == nil {
			return nil
		}
		row := make([]algebra.Datum, len(f.Columns))
		types := site.TableOf(f).Types()
		for _, c := range s.parts[f].chunks {
			text := make([]byte, c.length)
			if _, err := s.file.ReadAt(text, c.offset); err != nil {
				return err
			}
			for line := range strings.Lines(string(text)) {
				if err := site.ParseRow(line, types, row); err != nil {
					return err
				}
				if err := emit(row); err != nil {
					return err
				}
			}
		}
		return nil
	}
}
