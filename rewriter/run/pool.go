package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
)

const (
	// retryAfter is how long a site that was down is taken to be so, lest each query of a batch wait for it.
	retryAfter = 30 * time.Second
	// longWait is how long a site may take before [Runner.Waiting] is told.
	longWait = 5 * time.Second
)

// Pool keeps connections to a catalog's PostgreSQL servers for one query after another. It is safe to share between goroutines.
type Pool struct {
	catalog *catalog.Catalog

	mutex   sync.Mutex
	outages map[string]outage
	spare   map[string][]*opening
}

// NewPool gives one that has no connection yet.
func NewPool(c *catalog.Catalog) *Pool {
	return &Pool{catalog: c, outages: map[string]outage{}, spare: map[string][]*opening{}}
}

// outage is a failure to connect.
type outage struct {
	err error
	at  time.Time
}

// opening is a connection that nobody uses yet. Its other fields are set when done is closed.
type opening struct {
	done   chan struct{}
	began  time.Time
	cancel context.CancelFunc
	conn   site.Conn
	err    error
}

// errSlow is why a site is taken to be down that may yet answer.
var errSlow = errors.New("it has not answered")

// dial begins to connect.
func dial(dsn string) *opening {
	ctx, cancel := context.WithCancel(context.Background())
	o := &opening{done: make(chan struct{}), began: time.Now(), cancel: cancel}
	go func() {
		defer close(o.done)
		o.conn, o.err = site.Open(ctx, dsn, site.Read)
	}()
	return o
}

func (o *opening) discard() {
	o.cancel()
	if <-o.done; o.err == nil {
		_ = o.conn.Close() // it is in no transaction
	}
}

func (r *Runner) pool() *Pool { return cmp.Or(r.Pool, r.ownPool) }

// open reaches a site's database, unless it was down a moment ago. If patience is not 0, a site that takes longer counts as down.
func (r *Runner) open(ctx context.Context, name, dsn string, patience time.Duration) (site.Conn, *Error) {
	pool := r.pool()
	o, known := pool.claim(name)
	if o == nil && time.Since(known.at) < retryAfter {
		return nil, &Error{Site: name, Down: true, Err: known.err}
	} else if o == nil {
		o = dial(dsn)
	}
	var tooLong <-chan time.Time
	select {
	case <-o.done:
	default:
		if patience > 0 {
			tooLong = time.After(patience - time.Since(o.began))
		}
	}
	defer r.watch(name, 0)()
	select {
	case <-o.done:
	case <-tooLong:
		pool.keep(name, o)
		return nil, &Error{Site: name, Down: true, Err: fmt.Errorf("%w in %s", errSlow, patience)}
	case <-ctx.Done():
		o.discard()
		return nil, &Error{Site: name, Err: context.Cause(ctx)}
	}
	if o.cancel(); o.err == nil {
		if used, ok := o.conn.(site.Reusable); ok && used.Resume(ctx) != nil {
			o.discard()
			return r.open(ctx, name, dsn, patience)
		}
		return o.conn, nil
	} else if errors.Is(o.err, site.ErrBadDSN) {
		return nil, &Error{Site: name, Err: o.err}
	}
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	pool.outages[name] = outage{o.err, o.began}
	return nil, &Error{Site: name, Down: true, Err: o.err}
}

func (p *Pool) claim(name string) (o *opening, known outage) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if last := len(p.spare[name]) - 1; last >= 0 {
		o, p.spare[name] = p.spare[name][last], p.spare[name][:last]
	}
	return o, p.outages[name]
}

func (p *Pool) keep(name string, o *opening) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.spare[name] = append(p.spare[name], o)
}

// release ends a connection's transaction, and keeps it for another query if it may. If the site is not told, it rolls back
// when it finds the connection gone.
func (r *Runner) release(name string, conn site.Conn) {
	if used, ok := conn.(site.Reusable); !ok || r.Pool == nil || used.Release() != nil {
		_ = conn.Close()
		return
	}
	o := &opening{done: make(chan struct{}), cancel: func() {}, conn: conn}
	close(o.done)
	r.Pool.keep(name, o)
}

// Close closes the connections that nobody uses.
func (p *Pool) Close() {
	p.mutex.Lock()
	spare := p.spare
	p.spare = map[string][]*opening{}
	p.mutex.Unlock()
	var closing sync.WaitGroup
	for _, openings := range spare {
		for _, o := range openings {
			closing.Go(o.discard)
		}
	}
	closing.Wait()
}

// watch tells [Runner.Waiting] of a wait that does not soon end.
func (r *Runner) watch(site string, step int) (end func()) {
	if r.Waiting == nil {
		return func() {}
	}
	timer := time.AfterFunc(longWait, func() { r.Waiting(site, step) })
	return func() { timer.Stop() }
}
