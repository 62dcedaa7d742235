package physical

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rules"
)

// keptInput gives the input whose order an operator's output has, or -1.
func keptInput(node *algebra.Rel) int {
	switch op := node.Op; {
	case op == algebra.Select, op == algebra.Project, op == algebra.With, op == algebra.Sort, op.Logical() == algebra.Limit:
		return 0
	case op.Method != nil:
		return op.Method.Keeps
	}
	return -1
}

// inputGoal gives the group that an input stands for, and the order that it must come in if the operator's output is
// to be in order. It gives a nil group if the operator cannot deliver that.
func (p *Planner) inputGoal(node *algebra.Rel, i int, order algebra.List) (*memo.Group, algebra.List) {
	input, own := node.Inputs[i], algebra.List(nil)
	if input.Op == algebra.Sort {
		input, own = input.Inputs[0], input.Subs[0]
	} else if node.Is(algebra.Limit) || node.Op.Meaning() != nil && cutsInOrder(node, i, p.pricer.Unfolded(node)) {
		own = input.Order()
	}
	switch {
	case len(order) == 0 || i != keptInput(node) || beginsWith(own, order):
		return p.memo.Group(input), own
	case own == nil && !node.Is(algebra.Limit) && order.Reads().SubsetOf(input.ColumnSet()):
		return p.memo.Group(input), order
	}
	return nil, nil
}

// cutsInOrder reports whether a limit in an operator's meaning takes its rows in the order of an input.
func cutsInOrder(node *algebra.Rel, input int, meaning *algebra.Rel) bool {
	at := node.Op.Meaning().Inputs[input]
	for depth := len(at.Path); depth >= 0; depth-- {
		if r := (algebra.Place{Path: at.Path[:depth]}).Within(meaning); !r.Is(algebra.Select) && !r.Is(algebra.Project) {
			return r.Is(algebra.Limit)
		}
	}
	return false
}

func beginsWith(order, prefix algebra.List) bool {
	return len(prefix) <= len(order) && order[:len(prefix)].Equal(prefix)
}

// mayDeliver reports whether an operator can give its rows in an order, if its inputs help.
func (p *Planner) mayDeliver(node *algebra.Rel, order algebra.List) bool {
	switch {
	case node.Op.Meaning() != nil:
		meaning := p.pricer.Unfolded(node)
		sorts := func(part *algebra.Rel) bool { return part.Is(algebra.Sort) || part.Is(algebra.Limit) }
		return beginsWith(meaning.Order(), order) && slices.ContainsFunc(meaning.Parts(), sorts)
	case keptInput(node) >= 0:
		return keptInput(node) != node.Op.Probes()
	case node.Op == algebra.Scan:
		for i, index := range node.Fragment.Indexes {
			if (index.Kind == algebra.Clustered || index.Kind == algebra.OrderedFile) && beginsWith(node.Indexes()[i].Args, order) {
				return true
			}
		}
	case len(node.Inputs) == 1 && node.Op.Probes() == 0:
		indexes := node.Subs[len(node.Op.Subscripts)-1]
		return len(indexes) == 1 && beginsWith(indexes[0].Args, order)
	}
	return false
}

// mayKeepOrder is false for a rule whose methods [Planner.mayDeliver] no order.
func mayKeepOrder(rule *rules.Rule, order algebra.List) bool {
	op := rule.Method()
	return len(order) == 0 || !rule.KeepsInputs() || op == nil || !op.IsJoin() || op.Method.Keeps >= 0
}
