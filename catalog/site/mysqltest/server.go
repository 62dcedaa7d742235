package mysqltest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
)

// Server is a running server whose user root needs no password. As is usual, its collation ignores case.
type Server struct {
	port      int
	databases atomic.Int32
}

// Start gives a server that is stopped and removed when the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	program := find("mariadbd", "mysqld")
	if program == "" {
		const message = "no MariaDB or MySQL server is installed: install one, or set MYSQL_BIN to the folder that holds it"
		if os.Getenv("PLANWRIGHT_REQUIRE_MYSQL") != "" {
			t.Fatal(message)
		}
		t.Skip(message)
	}
	// The test's own folder may have too long a path for a socket.
	dir, err := os.MkdirTemp("", "mysqltest")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	shared := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir, "--innodb-flush-log-at-trx-commit=0"}
	if os.Geteuid() == 0 {
		shared = append(shared, "--user=root")
	}
	install := exec.Command(program, append(shared, "--initialize-insecure")...)
	if filepath.Base(program) == "mariadbd" {
		shared = append(shared, "--innodb-log-file-size=16M")
		install = exec.Command(find("mariadb-install-db"), append(shared, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	} else {
		shared = append(shared, "--mysqlx=off", "--skip-log-bin")
	}
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", install.Path, err, output)
	}
	s, log := &Server{port: pgtest.FreePort(t)}, filepath.Join(dir, "log")
	server := exec.Command(program, append(shared, fmt.Sprint("--port=", s.port), "--bind-address=127.0.0.1", "--log-error="+log,
		"--socket="+filepath.Join(dir, "socket"), "--character-set-server=utf8mb4", "--collation-server=utf8mb4_general_ci")...)
	check(t, server.Start())
	t.Cleanup(func() {
		check(t, server.Process.Kill())
		_ = server.Wait()
	})
	for tries := 0; ; tries++ {
		conn, err := site.Open(context.Background(), s.dsn("mysql"), site.Read)
		if err == nil {
			check(t, conn.Close())
			return s
		} else if tries == 1200 {
			text, _ := os.ReadFile(log)
			t.Fatalf("the server does not start: %v\n%s", err, text)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// Database creates an empty database, and gives its DSN.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("db", s.databases.Add(1))
	pgtest.Exec(t, s.dsn("mysql"), "CREATE DATABASE "+name)
	return s.dsn(name)
}

func (s *Server) dsn(database string) string {
	return fmt.Sprintf("mysql://root@127.0.0.1:%d/%s", s.port, database)
}

// find gives the first of some programs that is installed, or "".
func find(names ...string) string {
	folders := []string{"", "/usr/sbin"}
	if dir := os.Getenv("MYSQL_BIN"); dir != "" {
		folders = []string{dir}
	}
	for _, name := range names {
		for _, folder := range folders {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				return path
			}
		}
	}
	return ""
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
