package arena

import (
	"reflect"
	"sync"
	"unsafe"
)

// Arena has a slab for each type. It belongs to one goroutine.
type Arena struct {
	slabs map[reflect.Type]interface{ reset() }
}

var released = sync.Pool{New: func() any { return &Arena{slabs: map[reflect.Type]interface{ reset() }{}} }}

// New gives an arena of which nothing is in use.
func New() *Arena { return released.Get().(*Arena) }

// Release zeroes all that the arena has given, for another search to use. An arena that is not released is collected as usual.
func (a *Arena) Release() {
	for _, slab := range a.slabs {
		slab.reset()
	}
	released.Put(a)
}

// Slab gives values of one type out of chunks.
type Slab[T any] struct {
	chunks [][]T
	// inUse counts the chunks that have been begun, and free is what is left of the last.
	inUse int
	free  []T
}

const (
	chunkBytes = 16 << 10
	// Past mostChunks values are allocated one by one, so that a long search's garbage is collected while it runs.
	mostChunks = 64
)

// Of gives an arena's slab for a type.
func Of[T any](a *Arena) *Slab[T] {
	slab, known := a.slabs[reflect.TypeFor[T]()].(*Slab[T])
	if !known {
		slab = &Slab[T]{}
		a.slabs[reflect.TypeFor[T]()] = slab
	}
	return slab
}

// New is the built-in new.
func (s *Slab[T]) New() *T { return &s.Make(1)[0] }

// Make gives n zero values, with no room after them.
func (s *Slab[T]) Make(n int) []T {
	if n > len(s.free) {
		size := chunkBytes / int(unsafe.Sizeof(s.free[0]))
		if n > size/2 || s.inUse == mostChunks {
			return make([]T, n)
		}
		if s.inUse == len(s.chunks) {
			s.chunks = append(s.chunks, make([]T, size-1)) // the runtime adds a header
		}
		s.free, s.inUse = s.chunks[s.inUse], s.inUse+1
	}
	values := s.free[:n:n]
	s.free = s.free[n:]
	return values
}

func (s *Slab[T]) reset() {
	for i, chunk := range s.chunks[:s.inUse] {
		if i == s.inUse-1 {
			chunk = chunk[:len(chunk)-len(s.free)]
		}
		clear(chunk)
	}
	*s = Slab[T]{chunks: s.chunks}
}

type table[K comparable, V any] struct{ entries map[K]V }

// mostEntries is the most that a map may have had to be used again: it takes time to clear.
const mostEntries = 1 << 13

// Map gives an arena's map of a type, which keeps its room from one search to the next.
func Map[K comparable, V any](a *Arena) map[K]V {
	t, known := a.slabs[reflect.TypeFor[table[K, V]]()].(*table[K, V])
	if !known {
		t = &table[K, V]{map[K]V{}}
		a.slabs[reflect.TypeFor[table[K, V]]()] = t
	}
	return t.entries
}

func (t *table[K, V]) reset() {
	if len(t.entries) > mostEntries {
		t.entries = map[K]V{}
	}
	clear(t.entries)
}
