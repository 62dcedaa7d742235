package run

import (
	"context"
	"encoding/binary"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

const (
	// chunkBytes is the most bytes of a step's rows that stay in memory.
	chunkBytes = 256 << 10
	// mostAhead is how many chunks a step may write beyond what its quickest reader has taken.
	mostAhead = 16
)

// spool holds a step's rows. Any number of readers may go through them, also while they are written. The writer waits
// only for a reader that has begun, so two sites that ship to each other cannot block.
//
// A value is the length of its text plus one, or 0 for NULL; then its text and its number.
type spool struct {
	width int
	// These are the writer's until the spool is complete. Bytes counts the rows as text, with a byte between values, and
	// valued says for each column whether it has more than NULL.
	rows, bytes int64
	valued      []bool
	longest     int // of the values' texts
	tail        []byte
	// spilled, if set, is called when the first chunk has gone to the file.
	spilled func()

	mutex sync.Mutex
	// changed is closed and replaced at each change of what follows.
	changed  chan struct{}
	file     *os.File
	ends     []int64 // of the chunks in the file
	complete bool
	// readers counts those at work, and taken is the most chunks that one has read.
	readers, taken int
	// blocked says that time ran out while the writer waited for a reader, and starved while a reader waited for the writer.
	blocked, starved atomic.Bool
}

func newSpool(width int) *spool {
	return &spool{width: width, valued: make([]bool, width), changed: make(chan struct{})}
}

func (s *spool) change(apply func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	apply()
	close(s.changed)
	s.changed = make(chan struct{})
}

// await returns once a test holds, which it makes under the lock. If ctx ends first, it sets a flag.
func (s *spool) await(ctx context.Context, inVain *atomic.Bool, holds func() bool) error {
	for {
		s.mutex.Lock()
		done, changed := holds(), s.changed
		s.mutex.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			inVain.Store(true)
			return context.Cause(ctx)
		}
	}
}

func (s *spool) encode(row []algebra.Datum) {
	s.rows++
	for i, d := range row {
		if d.Null {
			s.tail, s.bytes = append(s.tail, 0), s.bytes+int64(len(`\N`))+1
			continue
		}
		s.valued[i], s.bytes, s.longest = true, s.bytes+int64(len(d.Text))+1, max(s.longest, len(d.Text))
		s.tail = append(binary.AppendUvarint(s.tail, uint64(len(d.Text))+1), d.Text...)
		s.tail = binary.LittleEndian.AppendUint64(s.tail, math.Float64bits(d.Number))
	}
}

func (s *spool) add(ctx context.Context, row []algebra.Datum) error {
	if s.encode(row); len(s.tail) < chunkBytes {
		return nil
	} else if err := s.spill(); err != nil {
		return err
	}
	return s.await(ctx, &s.blocked, func() bool { return s.readers == 0 || len(s.ends)-s.taken <= mostAhead })
}

func (s *spool) spill() (err error) {
	file, end := s.file, int64(len(s.tail))
	if file != nil {
		end += s.ends[len(s.ends)-1]
	} else if file, err = os.CreateTemp("", "planwright-rows"); err != nil {
		return err
	} else {
		// Where an open file can lose its name, it is gone however the process ends. Elsewhere close removes it.
		_ = os.Remove(file.Name())
	}
	if _, err = file.Write(s.tail); err != nil {
		s.change(func() { s.file = file })
		return err
	}
	s.change(func() { s.file, s.ends, s.tail = file, append(s.ends, end), s.tail[:0] })
	if len(s.ends) == 1 && s.spilled != nil {
		s.spilled()
	}
	return nil
}

func (s *spool) finish() { s.change(func() { s.complete = true }) }

// few gives the number of rows, if they are all there and in memory.
func (s *spool) few() (rows int64, are bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.complete || s.file != nil {
		return 0, false
	}
	return s.rows, true
}

// reader gives the rows as they come. If the writer fails, it waits for ctx to end, so that only that failure is reported.
func (s *spool) reader(ctx context.Context) site.Rows {
	return func(emit site.Emit) error {
		s.change(func() { s.readers++ })
		defer s.change(func() { s.readers-- })
		var chunk []byte
		for next, start := 0, int64(0); ; next++ {
			var file *os.File
			var end int64
			if err := s.await(ctx, &s.starved, func() bool {
				if next < len(s.ends) {
					file, end = s.file, s.ends[next]
				}
				return file != nil || s.complete
			}); err != nil {
				return err
			} else if file == nil {
				return s.decode(s.tail, emit)
			}
			chunk = slices.Grow(chunk[:0], int(end-start))[:end-start]
			if _, err := file.ReadAt(chunk, start); err != nil {
				return err
			} else if err = s.decode(chunk, emit); err != nil {
				return err
			}
			start = end
			s.change(func() { s.taken = max(s.taken, next+1) })
		}
	}
}

// read gives the rows of a spool that is complete.
func (s *spool) read(emit site.Emit) error { return s.reader(context.Background())(emit) }

func (s *spool) decode(chunk []byte, emit site.Emit) error {
	const numberSize = 8
	row, text := make([]algebra.Datum, s.width), string(chunk)
	for at, count := 0, int64(0); at < len(chunk) || s.width == 0 && count < s.rows; count++ {
		for i := range row {
			size, n := binary.Uvarint(chunk[at:])
			if at += n; size == 0 {
				row[i] = algebra.Datum{Null: true}
				continue
			}
			end := at + int(size-1)
			row[i], at = algebra.Datum{Text: text[at:end], Number: math.Float64frombits(binary.LittleEndian.Uint64(chunk[end:]))}, end+numberSize
		}
		if err := emit(row); err != nil {
			return err
		}
	}
	return nil
}

// close frees the rows, once the writer has ended. Nothing is lost if that fails.
func (s *spool) close() {
	if s != nil && s.file != nil && s.file.Close() == nil {
		_ = os.Remove(s.file.Name())
	}
}
