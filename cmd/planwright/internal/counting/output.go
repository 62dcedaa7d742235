package counting

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"unicode/utf8"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/rewriter/counts"
)

// output takes each record as soon as it is known, so that an interrupted run loses none. Goroutines share it.
type output struct {
	mutex sync.Mutex
	to    io.Writer
	close func() error
	// known serves all queries, which often have subplans in common.
	known         costfns.Counts
	has           map[entry]bool
	written, kept int
}

type entry struct {
	query string
	key   costfns.Key
}

// open reads what a file has already, and appends to it.
func open(path string, listing bool, stdout io.Writer) (*output, error) {
	o := &output{to: stdout, close: func() error { return nil }, has: map[entry]bool{}}
	if path == "" {
		return o, nil
	}
	text, err := os.ReadFile(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case listing && len(text) > 0:
		return nil, fmt.Errorf("%s exists, and --list does not add to a file", path)
	case !utf8.Valid(text):
		return nil, fmt.Errorf("%s is not in UTF-8, so nothing can be added to it", path)
	}
	earlier, err := counts.Read(path, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	for _, r := range earlier.Records {
		o.remember(r)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	if o.to, o.close = file, file.Close; len(text) > 0 && text[len(text)-1] != '\n' {
		_, err = io.WriteString(file, "\n")
	}
	return o, err
}

func (o *output) remember(r counts.Record) {
	o.has[entry{r.Query, r.Key}] = true
	o.known.SetKey(r.Key, r.Rows)
}

func (o *output) rows(key costfns.Key) (float64, bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.known.Rows(key)
}

func (o *output) add(r counts.Record) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.has[entry{r.Query, r.Key}] {
		o.kept++
		return nil
	}
	o.remember(r)
	o.written++
	return r.Write(o.to)
}
