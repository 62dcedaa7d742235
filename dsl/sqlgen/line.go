package sqlgen

import (
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// maxRepeated is the longest text that a line may write twice. Each level of nested calls would double it.
const maxRepeated = 1 << 18

// filling is what the holes of a line are filled from.
type filling struct {
	node    *algebra.Scalar // the call or the cast, for a line of those kinds
	args    algebra.List    // as the line matched them
	raw     algebra.List    // before they were converted
	printed []expr          // those arguments that have been printed; the others have no text
	result  algebra.Type
	clauses *clauses // of an aggregate
}

// valueOf stands for any value of a type, where a line is looked for.
func valueOf(t algebra.Type) *algebra.Scalar { return &algebra.Scalar{Op: algebra.Ref, Type: t} }

func (p *printer) find(call dialect.Call) *dialect.Line {
	if p.native && p.Lacks != nil {
		call.Absent = p.absent
	}
	return p.file.Find(call)
}

// valueLine gives the line of some kind for one value, or nil if there is none or it is withdrawn.
func (p *printer) valueLine(kind dialect.Kind, x *algebra.Scalar) *dialect.Line {
	if line := p.find(dialect.Call{Key: dialect.Key{Kind: kind}, Args: algebra.List{x}}); line != nil && !line.Withdrawn {
		return line
	}
	return nil
}

func (p *printer) typeLine(kind dialect.Kind, t algebra.Type) *dialect.Line {
	if !p.file.States(dialect.Key{Kind: kind}) {
		return nil
	}
	return p.valueLine(kind, valueOf(t))
}

// around prints a line about a type with e as its argument. With no line, that is e.
func (p *printer) around(line *dialect.Line, e expr, t algebra.Type) expr {
	if line == nil || p.template(line).IsIdentity() {
		return e
	}
	filled := p.fill(line, &filling{args: algebra.List{valueOf(t)}, printed: []expr{e}, result: t})
	filled.traits |= e.traits
	return filled
}

func (p *printer) template(line *dialect.Line) *dialect.Template {
	t, err := line.Template()
	if err != nil {
		p.fail("%w", err)
		return &dialect.Template{}
	}
	return t
}

// fill prints the right side of a line.
func (p *printer) fill(line *dialect.Line, f *filling) expr {
	if f.printed == nil {
		f.printed = make([]expr, len(f.args))
	}
	if line.Rewritten {
		return p.rewritten(line, f)
	}
	t := p.template(line)
	if t.IsIdentity() && f.clauses == nil {
		return p.argument(f, 0)
	}
	parts := t.Parts
	if f.clauses != nil {
		parts = t.Aggregate
	}
	var out strings.Builder
	uses := make([]int, len(f.args))
	for _, part := range parts {
		text := part.Text
		if part.Hole <= dialect.AsOutput {
			text = p.argumentsAt(part, f, uses)
		} else if part.Hole != dialect.Text {
			text = p.detail(part, f)
		}
		switch before := out.String(); {
		case part.Rest && text == "":
			out.Reset()
			out.WriteString(strings.TrimSuffix(strings.TrimRight(before, " "), ","))
		case strings.HasSuffix(before, "-") && strings.HasPrefix(text, "-"):
			out.WriteByte(' ') // two would start a comment
		case part.Hole == dialect.OverClause && text == "":
			out.Reset()
			out.WriteString(strings.TrimRight(before, " "))
		case part.Hole >= dialect.DistinctClause && part.Hole != dialect.Text && (strings.HasSuffix(before, " ") || strings.HasSuffix(before, "(")):
			text = strings.TrimPrefix(text, " ")
		}
		out.WriteString(text)
	}
	e := expr{text: strings.TrimRight(out.String(), " "), prec: t.Precedence}
	if e.prec == precAtom && strings.HasPrefix(e.text, "-") {
		e.prec = precSign
	}
	if t.Collates {
		e.traits, p.seen = hasCollate, p.seen|hasCollate
	}
	return e
}

func (p *printer) argument(f *filling, i int) expr {
	if f.printed[i].text == "" {
		f.printed[i] = p.traced(func() expr { return p.scalar(f.args[i]) })
	}
	return f.printed[i]
}

// argumentsAt gives the text for a hole that stands for one argument, or for the rest of them.
func (p *printer) argumentsAt(part dialect.Part, f *filling, uses []int) string {
	var texts []string
	for i := part.Arg; i < len(f.args) && (part.Rest || i == part.Arg); i++ {
		var e expr
		switch t := f.args[i].Type; {
		case part.Hole == dialect.Raw && f.raw != nil && f.raw[i] != f.args[i]:
			e = p.scalar(f.raw[i])
		case part.Hole == dialect.AsOutput:
			e = p.output(f.args[i])
		case part.Hole == dialect.AsOrder:
			e = p.ordered(p.argument(f, i), t)
		case part.Hole == dialect.AsEqual || i == 0 && f.clauses != nil && f.clauses.distinct:
			e = p.equated(p.argument(f, i), t)
		default:
			e = p.argument(f, i)
		}
		if uses[i]++; uses[i] > 1 {
			p.mayRepeat(f.args[i], e)
		}
		if part.Chains && e.prec == precConcat {
			texts = append(texts, e.text)
		} else {
			texts = append(texts, e.at(part.Least))
		}
	}
	return strings.Join(texts, ", ")
}

// mayRepeat refuses to write an argument a second time where that would change the answer, or outgrow memory.
func (p *printer) mayRepeat(x *algebra.Scalar, e expr) {
	if x.IsVolatile() || e.traits&hasVolatile != 0 {
		p.refuse("an operation that would compute a volatile argument twice")
	} else if len(e.text) > maxRepeated {
		p.refuse("an expression that repeats its arguments at so many levels")
	}
}

// detail gives the text for a hole that stands for no argument as such.
func (p *printer) detail(part dialect.Part, f *filling) string {
	t := f.result
	if part.Arg >= 0 && part.Arg < len(f.args) {
		t = f.args[part.Arg].Type
	}
	switch size, scale, _ := dialect.Modifiers(t); part.Hole {
	case dialect.Size:
		return strconv.Itoa(size)
	case dialect.Scale:
		return strconv.Itoa(scale)
	case dialect.TypeOf:
		return p.typeName(t)
	case dialect.Original:
		return p.Dialect.Literal(t.String())
	case dialect.Positions, dialect.Labels:
		return p.labelCases(t, part.Hole == dialect.Labels)
	case dialect.Signature:
		return p.Dialect.Literal(signatureOf(f))
	case dialect.Ordinal:
		return f.args[0].Name
	case dialect.DistinctClause, dialect.OrderClause, dialect.OverClause:
		return p.clause(part, f.clauses)
	}
	text, _ := dialect.Spell(part.Hole, f.args[part.Arg]) // the line would not have matched
	if part.Hole == dialect.Zoneless || part.Hole == dialect.Glob {
		return p.Dialect.Literal(text)
	}
	return text
}

// labelCases gives the arms of a CASE from an enum's labels to their positions, or back.
func (p *printer) labelCases(t algebra.Type, back bool) string {
	arms := []string{"WHEN NULL THEN NULL"}
	for i, label := range t.Labels() {
		from, to := p.Dialect.Literal(label), strconv.Itoa(i+1)
		if back {
			from, to = to, from
		}
		arms = append(arms[:i], "WHEN "+from+" THEN "+to)
	}
	return strings.Join(arms, " ")
}

// signatureOf spells an operation as "add(date; interval) timestamp".
func signatureOf(f *filling) string {
	name := f.node.Op.Name
	if f.node.Op == algebra.Call || f.node.Op == algebra.Agg {
		name = f.node.Name
	}
	types := make([]string, len(f.args))
	for i, arg := range f.args {
		types[i] = arg.Type.String()
	}
	return name + "(" + strings.Join(types, "; ") + ") " + f.result.String()
}
