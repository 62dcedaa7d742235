package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// A database that flattens a derived table, or pushes a condition into it, copies a computed column's expression to each
// place that reads it. Level upon level the copies multiply: thirty levels of x + x are a billion terms. So each SELECT
// counts what its readings would add, in bytes of SQL, and fences the table if that is much.

// maxGrowth is what the further copies of one column may add. It is far more than in a query of ordinary shape, for which
// a fence would only cost the database its freedom.
const maxGrowth = 10_000

// computedColumn is a column of a derived table, which flattening replaces by an expression.
type computedColumn struct {
	text     string
	from     *source
	size     int // of that expression, with the tables beneath flattened too
	readings int
}

// allowFence lets those who read a derived table fence it, once they know what flattening it would multiply.
func (p *printer) allowFence(s *source, b *block, statement string) {
	// An author's statement is left to the database as the author had it.
	if fence := p.form("fence"); fence != "" && b.limit+b.lock == "" && p.Splice == nil {
		s.unfenced, s.fenced = s.text, strings.Replace(s.text, nested(statement), nested(statement+newline+fence), 1)
	}
}

func (s *source) mayFlatten() bool { return s.unfenced != "" }

func (s *source) fence() {
	if !s.mayFlatten() {
		return
	}
	for holder := s; holder != nil; holder = holder.within {
		holder.text = strings.Replace(holder.text, s.unfenced, s.fenced, 1)
	}
	s.unfenced, s.fenced = "", ""
}

// noteComputed records the columns that inner computes, for the block that has it as its only table.
func (b *block) noteComputed(inner *block) {
	for _, c := range b.columns {
		if size := inner.flatSize(c); size > 0 {
			b.computed = append(b.computed, &computedColumn{text: b.scope[c].text, from: b.from[0], size: size})
		}
	}
}

// flatSize is the length of a column's expression once the block's tables are flattened, or 0 for a stored column.
func (b *block) flatSize(column *algebra.Column) (size int) {
	for _, arm := range b.arms {
		size += arm.flatSize(column)
	}
	e := b.scope[column]
	if !e.plain {
		size += len(e.text)
	}
	for _, c := range b.computed {
		if c.from.mayFlatten() {
			size += c.size * mentions(e.text, c.text)
		}
	}
	return size
}

// limitGrowth fences the tables whose columns a SELECT with these items would copy too often.
func (b *block) limitGrowth(items []expr) {
	if len(b.computed) == 0 {
		return
	}
	texts := slices.Clone(b.groupBy)
	for _, e := range slices.Concat(items, b.having) {
		texts = append(texts, e.text)
	}
	for _, c := range b.where {
		texts = append(texts, c.text)
	}
	for _, key := range b.order {
		texts = append(texts, b.scope[key.Args[0].Column].text)
	}
	all := strings.Join(texts, " ")
	for _, c := range b.computed {
		if c.readings += mentions(all, c.text); (c.readings-1)*c.size > maxGrowth {
			c.from.fence()
		}
	}
}

// mentions counts a name in a text, but not as part of a longer one.
func mentions(text, name string) (n int) {
	for {
		before, rest, found := strings.Cut(text, name)
		if !found {
			return n
		}
		if text = rest; !continuesWord(before[max(len(before)-1, 0):]) && !continuesWord(rest[:min(len(rest), 1)]) {
			n++
		}
	}
}

func continuesWord(letter string) bool { return letter != "" && isWord("_"+letter) }
