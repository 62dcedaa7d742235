package batch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
)

func TestOrderedKeepsOrderAndReadsLittleAhead(t *testing.T) {
	const jobs, count = 4, 10_000
	var read atomic.Int64
	numbers := func(yield func(int) bool) {
		for i := 0; i < count && yield(i); i++ {
			read.Add(1)
		}
	}
	// The first result is held back until a later one is done.
	later := make(chan struct{})
	work := func(_ context.Context, i int) int {
		switch i {
		case 0:
			<-later
		case 10:
			close(later)
		}
		return i
	}
	next := 0
	err := Ordered(t.Context(), jobs, numbers, work, func(i int) error {
		if ahead := int(read.Load()) - i; i != next || ahead > backlog*jobs+2 {
			t.Fatalf("result %d came in place of %d, with %d read ahead", i, next, ahead)
		}
		next++
		return nil
	}, func() {})
	if err != nil || next != count {
		t.Errorf("%d results, error %v", next, err)
	}
}

func TestOrderedStopsWhileInputIsBlocked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stalled := func(yield func(int) bool) {
		if yield(1) {
			<-t.Context().Done()
		}
	}
	same := func(_ context.Context, i int) int { return i }
	err := Ordered(ctx, 2, stalled, same, func(int) error { cancel(); return nil }, func() {})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPanicsAndStrictWarningsFailOneItem(t *testing.T) {
	var stdout, stderr strings.Builder
	cmd := &cobra.Command{}
	cmd.SetContext(t.Context())
	cmd.SetOut(&stdout)
	cmd.SetErr(&stderr)
	items := slices.Values([]input.Item{{ID: "panics"}, {ID: "warns"}, {ID: "fine"}})
	err := (&Options{strict: true}).Run(cmd, items, func(_ context.Context, item input.Item) (Result, error) {
		switch item.ID {
		case "panics":
			panic("oh")
		case "warns":
			return Result{Text: item.ID, Warnings: []string{"odd"}}, nil
		}
		return Result{Text: item.ID}, nil
	})
	if err == nil || err.Error() != "2 of 3 failed" || stdout.String() != "fine" {
		t.Errorf("error %v, output %q", err, stdout.String())
	}
	for _, want := range []string{"panics: internal error in batch.Test", "warns: odd (an error under --strict)"} {
		if !strings.Contains(stderr.String(), want) {
			t.Errorf("%q is not in %q", want, stderr.String())
		}
	}
}
