package sqlgen

import "github.com/planwright/planwright/dsl/sqlgen/internal/dialect"

// Some databases copy a SELECT, with its subqueries, for each arm of a UNION ALL that it reads. Where those subqueries
// read unions too the copies multiply, so we count them, and fence a union before they are many.

// maxCopies is how many copies of a subquery are let be.
const maxCopies = 64

// selects counts the SELECTs that a block becomes in the one that reads it.
func (b *block) selects() int {
	if b.limit != "" || b.distinct || b.grouped || b.windowed {
		return 1
	}
	n := 0
	for _, arm := range b.arms {
		n += arm.selects()
	}
	return max(n, b.selectsRead())
}

func (b *block) selectsRead() int {
	n := 1
	for _, s := range b.from {
		if s.mayFlatten() {
			n = min(n*max(s.selects, 1), maxCopies+1)
		}
	}
	return n
}

// limitCopies notes the most copies that a SELECT will have of anything, having fenced the unions that would make
// them too many.
func (p *printer) limitCopies(b *block) {
	copies := max(b.subqueryCopies, 1)
	for _, s := range b.from {
		copies = max(copies, s.copies)
	}
	if copies > 1 && copies*b.selectsRead() > maxCopies {
		for _, s := range b.from {
			if s.selects > 1 {
				s.fence()
			}
		}
	}
	p.copies = max(p.copies, min(copies*b.selectsRead(), maxCopies+1))
}

// countingCopies gives the most copies in the SELECTs that write prints.
func (p *printer) countingCopies(write func()) int {
	before := p.copies
	p.copies = 0
	write()
	copies := p.copies
	p.copies = before
	return copies
}

// noteCopies records what flattening makes of block b, which is now the table s and has so many copies within it.
func (p *printer) noteCopies(s *source, b *block, copies int) {
	s.copies = copies
	if selects := b.selects(); selects > 1 && p.has(dialect.FlattensUnions) {
		s.selects, s.copies = selects, (copies+selects-1)/selects
	}
}
