package site_test

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"testing"

	"modernc.org/sqlite"

	"github.com/planwright/planwright/dsl/algebra"
)

func TestAStatementThatNeedsTooMuchMemoryIsRefused(t *testing.T) {
	conn := open(t, "")
	// Flattening doubles the constant at each level.
	query := fmt.Sprintf("SELECT n || '%s' AS n FROM t", strings.Repeat("x", 1<<20))
	for range 12 {
		query = "SELECT max(n, n) AS n FROM (" + query + ")"
	}
	check(t, conn.Exec(t.Context(), "CREATE TABLE t (n integer); INSERT INTO t VALUES (7)"))
	refused(t, conn.Query(t.Context(), query, nil, ignore), "more than the 512 MiB of memory")
	same(t, answer(t, conn, "SELECT n FROM t", algebra.Integer), "7")
}

// A call of stall() sends a channel here, and returns when that is closed. SQLite cannot be interrupted meanwhile.
var stalls = make(chan chan struct{})

var errStall = sqlite.RegisterScalarFunction("stall", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
	release := make(chan struct{})
	stalls <- release
	<-release
	return int64(1), nil
})

func TestAStatementThatHearsNoInterruptionIsLeftBehind(t *testing.T) {
	check(t, errStall)
	conn := open(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() { ended <- conn.Query(ctx, "SELECT stall()", nil, ignore) }()
	release := <-stalls
	cancel()
	for _, err := range []error{<-ended, conn.Exec(ctx, "SELECT 1")} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
	close(release)
	same(t, answer(t, conn, "SELECT 2", algebra.Integer), "2")
}
