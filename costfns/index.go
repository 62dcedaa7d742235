package costfns

import (
	"math"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// probed gives the scan that a method reaches through indexes.
func probed(node *algebra.Rel) *algebra.Rel {
	scan := node.Inputs[node.Op.Method.Probes].Stored()
	if scan == nil {
		panic(&diag.Error{Message: node.Op.Name + " uses an index, so the input that it probes must be a stored fragment"})
	}
	return scan
}

func (e *Estimator) probed() *Estimate {
	if e.at.probed == nil {
		scan := e.Of(probed(e.at.node))
		e.at.probed = scan
	}
	return e.at.probed
}

func (e *Estimator) reached(n int) float64 {
	if e.at.reached[n] == 0 {
		share := e.indexSelectivity(e.at.node, n)
		e.at.reached[n] = share
	}
	return e.at.reached[n]
}

// indexRef gives a method's nth index, or its last if it has fewer.
func indexRef(node *algebra.Rel, n int) *algebra.Scalar {
	indexes := node.Subs[len(node.Op.Subscripts)-1]
	if len(indexes) == 0 {
		panic(&diag.Error{Message: node.Op.Name + " names no index", Hint: "the index is its last subscript, after a semicolon"})
	}
	return indexes[min(n, len(indexes)-1)]
}

func usedIndex(node *algebra.Rel, n int) *algebra.Index {
	fragment, name := probed(node).Fragment, indexRef(node, n).Name
	index := fragment.Index(name)
	if index == nil {
		panic(&diag.Error{Message: node.Op.Name + " probes " + fragment.Name + ", which has no index " + name})
	}
	return index
}

func isClustered(index *algebra.Index) bool {
	return index.Kind == algebra.Clustered || index.Kind == algebra.OrderedFile
}

// correlation says how nearly the rows are stored in the order of a method's nth index, or in its reverse.
func correlation(node *algebra.Rel, n int) float64 {
	switch index, stats := usedIndex(node, n), probed(node).Fragment.Statistics; {
	case isClustered(index):
		return 1
	case stats == nil || len(index.Columns) == 0:
		return 0
	default:
		return math.Abs(stats.Columns[index.Columns[0]].Correlation)
	}
}

// indexSelectivity gives the share of the stored rows that one look-up in a method's nth index reaches.
func (e *Estimator) indexSelectivity(node *algebra.Rel, n int) float64 {
	return e.soughtShare(predicateOf(node), probed(node), indexRef(node, n))
}

func (e *Estimator) soughtShare(predicate algebra.List, scan *algebra.Rel, index *algebra.Scalar) float64 {
	var buffer [4]*algebra.Scalar
	sought := predicate.Sought(index, scan.ColumnSet(), buffer[:0])
	if len(sought) == 0 { // an index may serve some arms of a disjunction
		for _, conjunct := range predicate {
			if conjunct.Op == algebra.Or {
				arms := conjunct.Args.Filter(func(arm *algebra.Scalar) bool {
					return len(algebra.Conjuncts(arm).Sought(index, scan.ColumnSet(), nil)) > 0
				})
				if len(arms) > 0 {
					return e.share(algebra.NewScalar(algebra.Or, arms...), []*algebra.Rel{scan})
				}
			}
		}
	}
	// The outer row's values are unknown constants to the look-up, so it is the same for every left input.
	key := shareKey{x: index}
	if len(sought) == 1 {
		key.x, key.other = sought[0], e.profile(scan, index.Args[0].Args[0].Column)
		if share, known := e.shares[key]; known {
			return share
		}
	}
	share := e.conjunction(sought, []*algebra.Rel{scan})
	if len(sought) == 1 {
		e.shares[key] = share
	}
	return share
}
