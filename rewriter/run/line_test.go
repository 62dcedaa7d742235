package run_test

import (
	"io"
	"net"
	"net/url"
	"regexp"
	"sync/atomic"
	"testing"
)

// line stands between a runner and a server, and can fall silent without closing a connection.
type line struct {
	dsn         string
	silent      atomic.Bool
	connections atomic.Int32
	// analyzed is the last ANALYZE that passed.
	analyzed atomic.Pointer[string]
}

func newLine(t *testing.T, dsn string) *line {
	t.Helper()
	address, err := url.Parse(dsn)
	check(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	server, l := address.Host, &line{}
	address.Host = listener.Addr().String()
	l.dsn = address.String()
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			l.connections.Add(1)
			if far, err := new(net.Dialer).DialContext(t.Context(), "tcp", server); err == nil {
				go l.carry(near, far)
				go l.carry(far, near)
			}
		}
	}()
	return l
}

func (l *line) carry(to, from net.Conn) {
	defer to.Close()
	_, _ = io.Copy(muffled{to, l}, from) // either end may break off
}

type muffled struct {
	to io.Writer
	*line
}

var analyze = regexp.MustCompile(`ANALYZE [^;]*`)

func (m muffled) Write(data []byte) (int, error) {
	if m.silent.Load() {
		return len(data), nil
	}
	if found := analyze.Find(data); found != nil {
		m.analyzed.Store(new(string(found)))
	}
	return m.to.Write(data)
}
