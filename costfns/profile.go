package costfns

import (
	"cmp"
	"math"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// profile describes the values that a column is drawn from. Only conditions on the column itself change it, so it
// is the same in whichever order tables are joined.
type profile struct {
	column   *algebra.Column
	distinct float64
	nulls    float64
	stats    *algebra.ColumnStatistics // never nil
	stored   *algebra.Rel              // the leaf that the column comes from, or nil
	origin   *algebra.Column           // the leaf's column, which a projection may have renamed

	// lacking is the share of its table's fragments that the column does not come from, and inTable the values that it would
	// have if it came from all.
	lacking, inTable float64
	draw

	// passed is the share of the rows that conditions on the column have let through so far, or 0 if there were none.
	passed float64

	// A semijoin on this column with reducer has kept this share of the rows. A later join on the same two columns
	// must not count that again.
	reducer *algebra.Column
	kept    float64
	// narrowed says that it has left only as many values as the reducer has.
	narrowed bool

	// least and most are the bounds that conditions have set, or nil.
	least, most *algebra.Datum
	// summary is set for a column that sums up another.
	summary *summary
}

var noStatistics = &algebra.NoStatistics(1).Columns[0]

func (p *profile) domain() float64 {
	if p.stats.Domain != algebra.Unstated {
		return p.stats.Domain
	}
	return p.distinct
}

// domainBeside gives the domain for a comparison with another column. One of a whole table takes its values from all of
// this one's fragments, and not just from those at hand.
func (p *profile) domainBeside(other *profile) float64 {
	isPlainPart := p.isPart() && p.passed == 0 && p.stats.Domain == algebra.Unstated
	if !isPlainPart || other.stored == nil || !other.isWhole() {
		return p.domain()
	}
	return max(p.inTable, p.distinct)
}

func (p *profile) isPart() bool { return p.lacking > 1e-9 } // the shares of a union's parts are rounded

// isWhole reports whether neither a condition on the column nor a choice of fragments has taken values from it.
func (p *profile) isWhole() bool { return !p.isPart() && p.passed == 0 }

// sameTable reports whether two columns come from one use of a table.
func (p *profile) sameTable(q *profile) bool {
	return p.stored != nil && q.stored != nil && p.stored.Source == q.stored.Source
}

// inLongKey reports whether the column is part of a table's key of several columns.
func (p *profile) inLongKey() bool {
	return p.stored != nil && slices.ContainsFunc(p.stored.Source.Table.Keys, func(key []int) bool {
		return len(key) > 1 && slices.Contains(key, p.stored.Source.Position(p.column))
	})
}

func (p *profile) commonShare() (share float64) {
	for _, common := range p.stats.Common {
		share += common.Fraction
	}
	return min(share, 1)
}

// unknownProfile stands for a value that is not a column of the inputs.
func (e *Estimator) unknownProfile() *profile {
	if e.unknown == nil {
		e.unknown = &profile{distinct: e.estimate("distinct", e.estimate("rows")), stats: noStatistics}
	}
	return e.unknown
}

func (e *Estimator) profile(r *algebra.Rel, c *algebra.Column) *profile {
	// Joins pass a profile on unchanged, and are too many to each remember it.
	for node := r.Representative(); node.Is(algebra.Join) && !reduces(node, c) || node.Is(algebra.Sort) || node.Op == algebra.Ship; node = r.Representative() {
		if r = node.Inputs[0]; !r.ColumnSet().Has(c) {
			r = node.Inputs[1]
		}
	}
	estimate := e.Of(r)
	for _, p := range estimate.profiles {
		if p.column == c {
			return p
		}
	}
	condition := e.condition
	p := e.deriveProfile(r.Representative(), c, estimate.Rows)
	e.condition, p.column = condition, c
	estimate.profiles = append(estimate.profiles, &p)
	return &p
}

// reduces reports whether a join of a finished plan is a semijoin on c that its list of keys leads.
func reduces(join *algebra.Rel, c *algebra.Column) bool {
	if join.Op.Method == nil || len(join.Subs[0]) == 0 || !join.Subs[0][0].Reads().Has(c) {
		return false
	}
	keys := join.Inputs[0]
	if keys.ColumnSet().Has(c) {
		keys = join.Inputs[1]
	}
	return keys.ColumnSet().SubsetOf(join.Subs[0].Reads()) && keys.HasKey(keys.ColumnSet())
}

func (e *Estimator) deriveProfile(node *algebra.Rel, c *algebra.Column, rows float64) profile {
	if node.Source != nil && node.Source.Position(c) >= 0 {
		p := e.storedProfile(node, statistics(node), c, rows)
		if table := node.Source.Table; node.Fragment != nil && len(table.Fragments) > len(table.Slices) {
			p.lacking, p.inTable = 1-1/fragmentsBeside(node.Fragment), e.tableProfile(node.Source, c, rows).distinct
			p.fragments = algebra.MixText(0, node.Fragment.Name)
		}
		return p
	} else if node.Op == algebra.WithScan {
		named := e.queryOf(node)
		p := *e.profile(named.Root, named.Output[slices.Index(node.Subs[0], c.Ref())].Column)
		p.stored = nil
		return p
	}
	input := holder(node.Inputs, c)
	body := e.definition(node, c)
	if body != nil && body.Op == algebra.Cast && body.Args[0].Type.Resizes(body.Type) {
		body = body.Args[0]
	}
	switch {
	case body != nil && body.Op == algebra.Ref && holder(node.Inputs, body.Column) != nil:
		return *e.profile(holder(node.Inputs, body.Column), body.Column)
	case body != nil && isExtreme(body) && body.Args[0].Op == algebra.Ref && holder(node.Inputs, body.Args[0].Column) != nil:
		among := e.profile(node.Inputs[0], body.Args[0].Column)
		return profile{distinct: min(among.distinct, rows), stats: noStatistics, stored: among.stored, summary: extremeOf(body, among, len(node.Subs[0]) > 0)}
	case body != nil && body.Op == algebra.Agg && body.HasProperty("unites_bits"):
		return profile{distinct: rows, stats: noStatistics, summary: e.wordsOf(body.Args[0], node.Inputs[0], rows)}
	case body != nil && node.Is(algebra.Project):
		values, col := e.countValues(node.Inputs[0], body.Reads()), e.operand(body, node.Inputs)
		p := profile{distinct: min(values, e.resultsOf(body, col, rows)), stats: noStatistics}
		if col != nil {
			p.origin, p.inTable, p.draw = col.origin, e.resultsOf(body, col, col.inTable), draw{col.fragments, col.steps + body.Hash()}
		}
		if col != nil && shifts(body) > 0 {
			p.summary = &summary{of: col, keys: values}
		} else if col != nil && isOffset(body) {
			least, most := col.bounds()
			p.least, p.most = valueAt(body, least), valueAt(body, most)
		}
		return p
	case body != nil && isRanking(body):
		return rankProfile(rows / max(e.countValues(node.Inputs[0], body.Args[1].Reads()), 1))
	case node.Is(algebra.Values):
		p := profile{column: c, distinct: rows, stats: noStatistics}
		p.spanValues(node)
		return p
	case input == nil || body != nil:
		return profile{distinct: rows, stats: noStatistics}
	case node.Is(algebra.UnionAll):
		return e.unionProfile(node, c, rows)
	}
	p := *e.profile(input, c)
	switch {
	case node.Is(algebra.Select):
		if own := node.Subs[0].Within(e.equalTo(input, c)); len(own) > 0 && p.nulls < 1 {
			share := e.conjunction(own, node.Inputs)
			p.distinct, p.passed = min(max(p.distinct*share/(1-p.nulls), 1), p.distinct), share*cmp.Or(p.passed, 1)
			p.inTable, p.steps = min(max(p.inTable*share/(1-p.nulls), 1), p.inTable), p.steps+own.UnorderedHash()
			placed, _ := own.Map(func(x *algebra.Scalar) *algebra.Scalar { return e.withClockPlaced(x, node.Inputs) })
			p.narrow(placed)
			if own.RejectedNulls().Has(c) {
				p.nulls = 0
			}
		}
	case node.Is(algebra.LeftJoin) && input == node.Inputs[1] && rows > 0:
		matched := min(e.Rows(algebra.New(algebra.Join, algebra.Subs{node.Subs[0]}, node.Inputs...))/rows, 1)
		p.nulls = 1 - matched*(1-p.nulls)
	case (node.Is(algebra.SemiJoin) || node.Is(algebra.Join)) && len(node.Subs[0]) > 0 && e.Rows(input) > 0:
		e.noteReduction(&p, node, rows/e.Rows(input))
	}
	return p
}

// equalTo gives c and the columns that always equal it in r. A condition on one of them is one on all.
func (e *Estimator) equalTo(r *algebra.Rel, c *algebra.Column) algebra.ColSet {
	columns := c.Ref().Reads()
	for _, class := range e.equalColumns(r).EqualColumns() {
		if slices.Contains(class, c) {
			for _, other := range class {
				columns = columns.Union(other.Ref().Reads())
			}
		}
	}
	return columns
}

// isExtreme reports whether x is an aggregate that gives one of its arguments.
func isExtreme(x *algebra.Scalar) bool {
	return x.Op == algebra.Agg && (x.HasProperty("gives_least") || x.HasProperty("gives_greatest"))
}

func isRanking(x *algebra.Scalar) bool {
	return x.Op == algebra.Over && x.Args[0].HasProperty("numbers_rows")
}

// rankProfile describes the places in partitions of some size.
func rankProfile(size float64) profile {
	stats := *noStatistics
	stats.Min, stats.Max = &algebra.Int(0).Value, &algebra.Int(int64(min(math.Ceil(size), 1e18))).Value
	return profile{distinct: max(size, 1), stats: &stats}
}

func (e *Estimator) storedProfile(leaf *algebra.Rel, all *algebra.Statistics, c *algebra.Column, rows float64) profile {
	position := leaf.Source.Position(c)
	stats := &all.Columns[position]
	p := profile{distinct: stats.Distinct, nulls: stats.Nulls, stats: stats, stored: leaf, origin: c}
	if p.distinct == algebra.Unstated {
		p.distinct = e.assumedDistinct(leaf, position, rows)
	}
	if p.inTable = p.distinct; p.nulls == algebra.Unstated {
		if p.nulls = 0; !leaf.NotNull().Has(c) {
			p.nulls = e.estimate("nulls")
		}
	}
	return p
}

// tableProfile describes a column in all of its table, which has at least some rows.
func (e *Estimator) tableProfile(source *algebra.Source, c *algebra.Column, rows float64) profile {
	table := algebra.NewGlobal(source)
	return e.storedProfile(table, statistics(table), c, max(statistics(table).Rows, rows))
}

// fragmentsBeside counts those of a fragment's slice.
func fragmentsBeside(f *algebra.Fragment) float64 {
	if all := f.Table.Slices; len(all) > 1 {
		if i := slices.IndexFunc(all, func(s algebra.Slice) bool { return slices.Contains(s.Fragments, f) }); i >= 0 {
			return float64(len(all[i].Fragments))
		}
	}
	return float64(len(f.Table.Fragments))
}

// assumedDistinct takes a foreign key to use every value of its target, and the columns of a key to have enough values
// between them for one in each row.
func (e *Estimator) assumedDistinct(leaf *algebra.Rel, position int, rows float64) float64 {
	if leaf.HasKey(leaf.Source.Columns[position].Ref().Reads()) {
		return rows
	}
	table := leaf.Source.Table
	if referenced := referencedRows(table, position); referenced != algebra.Unstated {
		return min(referenced, rows)
	}
	distinct := e.estimate("distinct", rows)
	for _, key := range table.Keys {
		if !slices.Contains(key, position) {
			continue
		}
		lacking, unknown := rows, 0.0
		for _, other := range key {
			if known := max(table.Statistics.Columns[other].Distinct, referencedRows(table, other)); known >= 1 {
				lacking /= known
			} else {
				unknown++
			}
		}
		distinct = max(distinct, math.Pow(lacking, 1/max(unknown, 1)))
	}
	return distinct
}

// referencedRows gives those of the table that a column is a foreign key to, if that is stated.
func referencedRows(table *algebra.Table, position int) float64 {
	for _, key := range table.ForeignKeys {
		if target := key.Target.Statistics; len(key.Columns) == 1 && key.Columns[0] == position && target.Rows != algebra.Unstated {
			return target.Rows
		}
	}
	return algebra.Unstated
}
