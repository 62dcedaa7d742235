package run

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// spoolMemory is the most bytes of a step's rows that stay in memory.
const spoolMemory = 256 << 10

// spool holds a step's rows. Once they are written, any number of readers may go through them, so that no site
// ever waits for another, and two that ship to each other cannot block.
//
// A value is the length of its text plus one, or 0 for NULL; then its text and its number.
type spool struct {
	width int
	rows  int64
	// bytes counts the rows as text, with a byte between values.
	bytes int64
	// valued says for each column whether it has more than NULL.
	valued []bool

	file    *os.File
	spilled int64
	tail    []byte
}

func newSpool(width int) *spool { return &spool{width: width, valued: make([]bool, width)} }

func (s *spool) add(row []algebra.Datum) error {
	s.rows++
	for i, d := range row {
		if d.Null {
			s.tail, s.bytes = append(s.tail, 0), s.bytes+int64(len(`\N`))+1
			continue
		}
		s.valued[i], s.bytes = true, s.bytes+int64(len(d.Text))+1
		s.tail = append(binary.AppendUvarint(s.tail, uint64(len(d.Text))+1), d.Text...)
		s.tail = binary.LittleEndian.AppendUint64(s.tail, math.Float64bits(d.Number))
	}
	if len(s.tail) < spoolMemory {
		return nil
	}
	return s.spill()
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "planwright-rows"); err != nil {
			return err
		}
		// Where an open file can lose its name, it is gone however the process ends. Elsewhere close removes it.
		_ = os.Remove(s.file.Name())
	}
	n, err := s.file.Write(s.tail)
	s.spilled, s.tail = s.spilled+int64(n), s.tail[:0]
	return err
}

func (s *spool) read(emit site.Emit) error {
	const numberSize = 8
	var source io.Reader = bytes.NewReader(s.tail)
	if s.file != nil {
		source = io.MultiReader(io.NewSectionReader(s.file, 0, s.spilled), source)
	}
	r, row := bufio.NewReader(source), make([]algebra.Datum, s.width)
	var value []byte
	for range s.rows {
		for i := range row {
			size, err := binary.ReadUvarint(r)
			if err != nil {
				return err
			} else if size == 0 {
				row[i] = algebra.Datum{Null: true}
				continue
			}
			end := int(size - 1)
			value = slices.Grow(value[:0], end+numberSize)[:end+numberSize]
			if _, err := io.ReadFull(r, value); err != nil {
				return err
			}
			row[i] = algebra.Datum{Text: string(value[:end]), Number: math.Float64frombits(binary.LittleEndian.Uint64(value[end:]))}
		}
		if err := emit(row); err != nil {
			return err
		}
	}
	return nil
}

// close frees the rows. Nothing is lost if that fails.
func (s *spool) close() {
	if s != nil && s.file != nil && s.file.Close() == nil {
		_ = os.Remove(s.file.Name())
	}
}
