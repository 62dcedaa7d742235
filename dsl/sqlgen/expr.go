package sqlgen

import (
	"strings"

	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

type precedence = dialect.Precedence

const (
	precOr      = dialect.PrecOr
	precAnd     = dialect.PrecAnd
	precNot     = dialect.PrecNot
	precCompare = dialect.PrecCompare
	precConcat  = dialect.PrecConcat
	precAdd     = dialect.PrecAdd
	precMul     = dialect.PrecMul
	precSign    = dialect.PrecSign
	precCollate = dialect.PrecCollate
	precAtom    = dialect.PrecAtom
)

// traits say what an expression holds, and so where else its text may stand.
type traits uint8

const (
	readsLocal traits = 1 << iota // a column of its own block's FROM
	readsOuter                    // a column of an enclosing block
	hasAggregate
	hasWindow
	hasSubquery
	hasVolatile
	hasCollate
)

// expr is a printed expression.
type expr struct {
	text   string
	prec   precedence
	traits traits
	plain  bool   // it is a column of a FROM item
	name   string // what the database calls it in a select list, if we know
	not    string // its negation, if SQL has a form for that with a subquery
	// inverse is its negation, if that is a comparison too.
	inverse string
	// stored is the bare column that it reads, if an index on that can serve an equality with a constant.
	stored string
	// narrow is set if that column has the form [Narrow].
	narrow bool
	// from is the item of FROM that it is a bare column of.
	from *source
}

// unnamed is what PostgreSQL calls an output that has no name.
const unnamed = "?column?"

// heavyLength is the length from which an expression is named, not written twice.
const heavyLength = 400

func atom(text string) expr { return expr{text: text, prec: precAtom} }

// at gives the text for a place that needs at least some precedence.
func (e expr) at(least precedence) string {
	if e.prec < least {
		return "(" + e.text + ")"
	}
	return e.text
}

// constant reports whether e is the same for all rows of its block.
func (e expr) constant() bool { return e.traits&^(readsOuter|hasCollate) == 0 }

func (e expr) heavy() bool {
	return e.traits&(hasSubquery|hasVolatile) != 0 || len(e.text) > heavyLength
}

func infix(a expr, op string, b expr, prec precedence) expr {
	left := prec
	if prec == precCompare {
		left++
	}
	return expr{text: a.at(left) + " " + op + " " + b.at(prec+1), prec: prec}
}

func postfix(a expr, op string) expr {
	return expr{text: a.at(precConcat) + " " + op, prec: precCompare}
}

func call(name string, args ...expr) expr { return atom(name + "(" + commas(args) + ")") }

func cast(e expr, typeName string) expr { return atom("CAST(" + e.text + " AS " + typeName + ")") }

func texts(es []expr) []string {
	list := make([]string, len(es))
	for i, e := range es {
		list[i] = e.text
	}
	return list
}

func commas(es []expr) string { return strings.Join(texts(es), ", ") }

// chainLength is how many terms are joined at one level, to stay well within the dialect's limit on depth.
func (p *printer) chainLength() int { return max(p.file.Limit(dialect.Depth)/10, 2) }

// connective joins terms with AND or OR, with a line for each if they are long.
func (p *printer) connective(terms []expr, word string, prec precedence) expr {
	length := 0
	for _, term := range terms {
		length += len(term.text)
	}
	if length <= lineWidth || len(terms) == 1 {
		return p.chain(terms, " "+word+" ", prec)
	}
	e := p.chain(terms, newline+word+" ", prec)
	e.text = indent + e.text + outdent
	return e
}

// chain joins terms with a separator.
func (p *printer) chain(terms []expr, separator string, prec precedence) expr {
	if len(terms) == 1 {
		return terms[0]
	}
	var parts []string
	least := max(precNot, prec+1)
	if most := p.chainLength(); len(terms) > most {
		step := max(most, len(terms)/most+1)
		for i := 0; i < len(terms); i += step {
			parts = append(parts, p.chain(terms[i:min(i+step, len(terms))], separator, prec).at(least))
		}
	} else {
		parts = make([]string, len(terms))
		for i, term := range terms {
			parts[i] = term.at(least)
		}
	}
	return expr{text: strings.Join(parts, separator), prec: prec}
}
