package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/planwright/planwright/catalog/site"
)

// Server is a running PostgreSQL whose user postgres needs no password. It orders text by bytes.
type Server struct {
	// Bin is the folder of its programs, such as pg_dump.
	Bin       string
	port      int
	dir       string
	databases atomic.Int32
}

// Start gives a server that is stopped and removed when the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{Bin: findPrograms()}
	if s.Bin == "" {
		const message = "no PostgreSQL server is installed: install one, or set PG_BIN to the folder that holds initdb"
		if os.Getenv("PLANWRIGHT_REQUIRE_POSTGRES") != "" {
			t.Fatal(message)
		}
		t.Skip(message)
	}
	var err error
	// The test's own folder is closed to the user that the server may have to run as.
	s.dir, err = os.MkdirTemp("", "pgtest")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(s.dir)) })
	s.admin(t, "initdb", "--locale=C", "-E", "UTF8", "-A", "trust", "-U", "postgres", "--no-sync")
	s.port = FreePort(t)
	options := fmt.Sprintf("-p %d -h 127.0.0.1 -c unix_socket_directories= -c fsync=off -c jit=off", s.port)
	s.admin(t, "pg_ctl", "-w", "-l", filepath.Join(s.dir, "log"), "-o", options, "start")
	t.Cleanup(func() { s.admin(t, "pg_ctl", "-w", "-m", "immediate", "stop") })
	return s
}

// FreePort gives a port of loopback on which nothing listens.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Database creates an empty database, with any options of CREATE DATABASE, and gives its DSN.
func (s *Server) Database(t testing.TB, options ...string) string {
	t.Helper()
	name := fmt.Sprint("db", s.databases.Add(1))
	statement := "CREATE DATABASE " + name
	for _, option := range options {
		statement += " " + option
	}
	Exec(t, s.dsn("postgres"), statement)
	return s.dsn(name)
}

func (s *Server) dsn(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

// Exec runs statements in a session of their own.
func Exec(t testing.TB, dsn, sql string) {
	t.Helper()
	conn, err := site.Open(context.Background(), dsn, site.Write)
	check(t, err)
	defer conn.Close()
	check(t, conn.Exec(context.Background(), sql))
}

func (s *Server) admin(t testing.TB, program string, args ...string) {
	t.Helper()
	cmd := exec.Command(filepath.Join(s.Bin, program), append([]string{"-D", filepath.Join(s.dir, "data")}, args...)...)
	cmd.Dir = s.dir
	check(t, leaveRoot(cmd))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func findPrograms() string {
	if dir := os.Getenv("PG_BIN"); dir != "" {
		return dir
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		// A link may have been made to initdb alone, and not to the programs beside it.
		if path, err = filepath.EvalSymlinks(path); err == nil {
			found = append(found, path)
		}
	}
	if len(found) == 0 {
		return ""
	}
	return filepath.Dir(found[len(found)-1])
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
