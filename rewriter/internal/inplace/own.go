package inplace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
)

func (e *Editor) ownAmong(fired []*rules.Rule) []*rules.Rule {
	return slices.DeleteFunc(slices.Clone(fired), func(r *rules.Rule) bool { return !e.isOwn[r] })
}

// ownRevision gives the next change by a user's rules, or nil. They first see the tree as it was written, since the
// standard ones might take away what they look for.
func (e *Editor) ownRevision(d *draft) *revision {
	if len(e.own) == 0 {
		return nil
	}
	if next := e.ownScalars(d); next != nil {
		return next
	}
	if next := e.ownBlocks(d, e.own, nil); next != nil {
		return next
	}
	return e.ownBlocks(d, e.together, e.shaping)
}

func (e *Editor) ownScalars(d *draft) *revision {
	var substitutions []substitution
	var changes []Change
	intended := mapScalars(d.Query.Root, func(in *algebra.Rel, x *algebra.Scalar) *algebra.Scalar {
		y := x
		d.Fired = nil
		for i := 0; i < len(e.own) && x.Op != algebra.Ref; i++ {
			y = d.RunScalar(e.own[i], in, y)
		}
		if y.Equal(x) {
			return x
		}
		fired := d.Fired
		y = e.tidied(d, in, y, partsOf(nil, x))
		substitutions = append(substitutions, substitution{x, y})
		if edits := d.edits(substitution{x, y}); edits != nil {
			for _, rule := range fired {
				changes = append(changes, Change{Rule: rule, Offset: start(edits[0])})
			}
		}
		return y
	})
	if substitutions == nil {
		return nil
	}
	next, err := e.spliceScalars(d, substitutions, intended)
	if err != nil || next.Source.Text == d.Source.Text {
		return nil
	}
	return &revision{next, changes}
}

// ownBlocks finds the innermost block that some steps print otherwise than they would without a user's rules, or so that
// those have less to do.
func (e *Editor) ownBlocks(d *draft, steps, without []rules.Index) *revision {
	if _, fired := d.run(d.Query.Root, steps...); len(e.ownAmong(fired)) == 0 {
		return nil
	}
	var obstacle error
	for _, k := range d.Blocks {
		root, fired := d.run(k.Root, steps...)
		if fired = e.ownAmong(fired); len(fired) == 0 {
			continue
		}
		written := map[*algebra.Scalar]bool{}
		mapScalars(k.Root, func(_ *algebra.Rel, x *algebra.Scalar) *algebra.Scalar { partsOf(written, x); return x })
		root = mapScalars(root, func(in *algebra.Rel, x *algebra.Scalar) *algebra.Scalar { return e.tidied(d, in, x, written) })
		usual, _ := d.run(k.Root, without...)
		after, err := reprinted(k, root)
		before, _ := reprinted(k, usual)
		isIdle := err == nil && after == before
		var next *draft
		if err == nil {
			next, err = e.spliceBlock(k, root, without != nil)
		}
		if isIdle && (err != nil || e.meaningOf(next, next.Query.Root).pending >= e.meaningOf(d, d.Query.Root).pending) {
			continue
		}
		if err != nil {
			obstacle = cmp.Or(obstacle, fmt.Errorf("%s is not applied: %w", fired[0].Name, err))
		} else if next.Source.Text != d.Source.Text {
			return revise(d, next, slices.Compact(fired), 0)
		}
	}
	if obstacle != nil {
		e.warnings = append(e.warnings, obstacle.Error())
	}
	return nil
}

// partsOf adds a scalar and all within it to a set, which may be nil.
func partsOf(parts map[*algebra.Scalar]bool, x *algebra.Scalar) map[*algebra.Scalar]bool {
	if parts == nil {
		parts = map[*algebra.Scalar]bool{}
	}
	parts[x] = true
	for _, arg := range x.Args {
		partsOf(parts, arg)
	}
	return parts
}

// tidied gives the parts of x that a rule has made to the scalar rules of the phase tidy. The author's stay as they are.
func (e *Editor) tidied(d *draft, in *algebra.Rel, x *algebra.Scalar, written map[*algebra.Scalar]bool) *algebra.Scalar {
	if written[x] {
		return x
	}
	if args, changed := x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar { return e.tidied(d, in, arg, written) }); changed {
		x = x.WithArgs(args)
	}
	for _, rule := range e.tidy.For(x.Op) {
		if y := d.Machine.FireScalar(rule, in, x); y != nil {
			return y
		}
	}
	return x
}

// revise places some firings at the first word that differs.
func revise(d, next *draft, fired []*rules.Rule, gain float64) *revision {
	text := d.Source.Text
	at := commonPrefix(text, next.Source.Text)
	if rest := strings.TrimLeft(text[at:], " \t\r\n"); len(rest) < len(text)-at && rest != "" {
		at = len(text) - len(rest)
	} else {
		at = strings.LastIndexAny(text[:at], " \t\r\n(,") + 1
	}
	r := &revision{draft: next}
	for _, rule := range fired {
		r.changes = append(r.changes, Change{rule, at, gain})
	}
	return r
}
