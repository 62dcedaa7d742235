package run

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

const (
	// retryAfter is how long a site that was down is taken to be so, lest each query of a batch wait for it.
	retryAfter = 30 * time.Second
	// longWait is how long a site may take before [Runner.Waiting] is told.
	longWait = 5 * time.Second
)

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

// foresee begins to connect to the servers that any plan for a rewritten query needs, while the search goes on.
func (r *Runner) foresee(root *algebra.Rel) {
	needed := map[string]bool{}
	for node := range root.All() {
		if node.Fragment != nil && len(node.Fragment.Sites) == 1 {
			needed[node.Fragment.Sites[0]] = true
		}
	}
	if len(needed) > 1 && r.catalog.Site(r.catalog.Result) != nil { // their rows will likely meet there
		needed[r.catalog.Result] = true
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for name := range needed {
		if dsn, err := r.catalog.Site(name).ExpandDSN(); err == nil && site.IsServer(dsn) && len(r.spare[name]) == 0 && time.Since(r.outages[name].at) > retryAfter {
			r.spare[name] = append(r.spare[name], dial(dsn))
		}
	}
}

// open reaches a site's database, unless it was down a moment ago. If patience is not 0, a site that takes longer counts as down.
func (r *Runner) open(ctx context.Context, name, dsn string, patience time.Duration) (site.Conn, *Error) {
	o, known := r.claim(name)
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
		r.keep(name, o)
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
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.outages[name] = outage{o.err, o.began}
	return nil, &Error{Site: name, Down: true, Err: o.err}
}

func (r *Runner) claim(name string) (o *opening, known outage) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if last := len(r.spare[name]) - 1; last >= 0 {
		o, r.spare[name] = r.spare[name][last], r.spare[name][:last]
	}
	return o, r.outages[name]
}

func (r *Runner) keep(name string, o *opening) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.spare[name] = append(r.spare[name], o)
}

// release ends a connection's transaction, and keeps it for another query if it may. If the site is not told, it rolls back
// when it finds the connection gone.
func (r *Runner) release(name string, conn site.Conn) {
	if used, ok := conn.(site.Reusable); !ok || !r.KeepConnections || used.Release() != nil {
		_ = conn.Close()
		return
	}
	o := &opening{done: make(chan struct{}), cancel: func() {}, conn: conn}
	close(o.done)
	r.keep(name, o)
}

// disconnect closes the connections that nobody uses.
func (r *Runner) disconnect() {
	r.mutex.Lock()
	spare := r.spare
	r.spare = map[string][]*opening{}
	r.mutex.Unlock()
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
