//go:build !wasm

package site

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync"
	"time"

	"modernc.org/libc"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// maxHeap is the memory that all SQLite databases of the process may take together. Tables and sorts go to files long before.
const maxHeap = 512 << 20

var errHeapLimit = fmt.Errorf("the statement needs more than the %d MiB of memory that SQLite may take", maxHeap>>20)

// limitHeap has SQLite count its memory, which it does not by default, and keep within maxHeap. A program that has
// used SQLite before us keeps its own settings, since SQLite then takes no others.
var limitHeap = sync.OnceFunc(func() {
	tls := libc.NewTLS()
	defer tls.Close()
	on := libc.NewVaList(int32(1))
	defer libc.Xfree(tls, on)
	if sqlite3.Xsqlite3_config(tls, sqlite3.SQLITE_CONFIG_MEMSTATUS, on) == sqlite3.SQLITE_OK {
		sqlite3.Xsqlite3_hard_heap_limit64(tls, maxHeap)
		// Past this, caches stop growing, so that many sites leave room for a statement.
		sqlite3.Xsqlite3_soft_heap_limit64(tls, maxHeap/2)
	}
})

func isOutOfMemory(err error) bool {
	var failure *sqlite.Error
	return errors.As(err, &failure) && failure.Code() == sqlite3.SQLITE_NOMEM
}

// interruptWait is how long a statement has to stop once it is interrupted.
const interruptWait = 100 * time.Millisecond

// await starts a statement, and waits for it until just after ctx ends. SQLite hears no interruption while it prepares
// a statement or is inside a function. Such a one is left to end by itself, and the session's next waits for that.
func (c *sqliteConn) await(ctx context.Context, start func() (driver.Rows, error)) (driver.Rows, error) {
	if c.overdue != nil {
		select {
		case <-c.overdue:
			c.overdue = nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if err := c.limitWait(ctx); err != nil {
		return nil, err
	}
	var rows driver.Rows
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer func() {
			if cause := recover(); cause != nil { // no caller can guard this goroutine
				err = fmt.Errorf("internal error: %v", cause)
			}
		}()
		rows, err = start()
	}()
	select {
	case <-ended:
		return rows, sqliteError(ctx, err)
	case <-ctx.Done():
	}
	select {
	case <-ended:
		return rows, sqliteError(ctx, err)
	case <-time.After(interruptWait):
	}
	overdue := make(chan struct{})
	c.overdue = overdue
	go func() {
		defer close(overdue)
		if <-ended; err == nil && rows != nil {
			_ = rows.Close() // nobody is left to tell
		}
	}()
	return nil, context.Cause(ctx)
}
