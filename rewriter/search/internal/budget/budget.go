package budget

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Budget belongs to one search.
type Budget struct {
	ctx   context.Context
	ticks int
	// TimedOut says that [Budget.Late] has seen the context end.
	TimedOut bool
	// Shortfalls say why the search is not complete.
	Shortfalls []string
	// Bounds name the stated limits that the search has reached. It is complete within them.
	Bounds []string
}

// New gives a budget whose time ends with ctx.
func New(ctx context.Context) *Budget { return &Budget{ctx: ctx} }

// GiveUp notes a reason why the search is not complete.
func (b *Budget) GiveUp(format string, args ...any) {
	if why := fmt.Sprintf(format, args...); !slices.Contains(b.Shortfalls, why) {
		b.Shortfalls = append(b.Shortfalls, why)
	}
}

// Bound notes the first stated limit that something has reached.
func (b *Budget) Bound(what, limit string) {
	if what += " within "; !slices.ContainsFunc(b.Bounds, func(bound string) bool { return strings.HasPrefix(bound, what) }) {
		b.Bounds = append(b.Bounds, what+limit)
	}
}

// Late reports whether time has run out. It looks only now and then.
func (b *Budget) Late() bool {
	if b.ticks++; b.ticks%64 == 1 && !b.TimedOut && b.ctx.Err() != nil {
		b.TimedOut = true
		b.GiveUp("time ran out")
	}
	return b.TimedOut
}
