package pgtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog/site"
)

// Pool gives the DSN of one of the server's databases behind PgBouncer, where all clients take turns at one session,
// a transaction at a time. Without PgBouncer the test is skipped, or fails if PLANWRIGHT_REQUIRE_PGBOUNCER is set.
func (s *Server) Pool(t testing.TB, dsn string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("PLANWRIGHT_REQUIRE_PGBOUNCER") == "" {
		t.Skip("PgBouncer is not installed")
	}
	check(t, err)
	port := FreePort(t)
	file := filepath.Join(s.dir, fmt.Sprint(port, ".ini"))
	check(t, os.WriteFile(file, fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%d user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 1
`, s.port, port), 0o644))
	cmd := exec.Command(program, file)
	cmd.Dir = s.dir
	check(t, leaveRoot(cmd))
	check(t, cmd.Start())
	t.Cleanup(func() {
		check(t, cmd.Process.Kill())
		_ = cmd.Wait()
	})
	dsn = strings.Replace(dsn, fmt.Sprint(":", s.port), fmt.Sprint(":", port), 1)
	for tries := 0; ; tries++ {
		conn, err := site.Open(context.Background(), dsn, site.Read)
		if err == nil {
			check(t, conn.Close())
			return dsn
		} else if tries == 500 {
			t.Fatalf("PgBouncer does not start: %v", err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}
