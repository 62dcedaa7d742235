package dialect

import (
	"slices"
	"strings"
)

// Precedence says how tightly an expression's outermost operator binds. Where databases disagree, all get parentheses.
type Precedence uint8

// The precedences.
const (
	PrecOr Precedence = iota
	PrecAnd
	PrecNot
	PrecCompare
	PrecConcat
	PrecAdd
	PrecMul
	PrecSign
	PrecCollate
	PrecAtom
)

// lexeme is a token of a template's SQL, or one of its holes.
type lexeme struct {
	text         string // in upper case; "" for a hole, and "'" for a string
	part, offset int
	isCall       bool // it is a name that a parenthesis touches
	partner      int  // of an opening parenthesis
}

func lex(parts []Part) (lexemes []lexeme) {
	quoted := false
	for i, part := range parts {
		if part.Hole != Text && !quoted {
			lexemes = append(lexemes, lexeme{part: i})
		}
		for at, text := 0, part.Text; at < len(text); at++ {
			c, start := text[at], at
			if c == '\'' {
				quoted = !quoted
			}
			if c == ' ' || quoted != (c == '\'') || c == '\'' && at > 0 && text[at-1] == '\'' {
				continue
			}
			isName := func(c byte) bool { return isWordByte(c) || c == '.' || c == '"' || c == '`' || c == '$' }
			isOperator := func(c byte) bool { return strings.IndexByte(operatorCharacters+":", c) >= 0 }
			for at+1 < len(text) && (isName(c) && isName(text[at+1]) || isOperator(c) && isOperator(text[at+1])) {
				at++
			}
			lexemes = append(lexemes, lexeme{
				text: strings.ToUpper(text[start : at+1]), part: i, offset: start, isCall: isName(c) && strings.HasPrefix(text[at+1:], "("),
			})
		}
	}
	return lexemes
}

var (
	// separators can stand beside any expression.
	separators = strings.Fields("( ) [ ] , CASE WHEN THEN ELSE END AS FROM FOR SELECT WHERE BY DISTINCT USING SEPARATOR")
	binary     = map[string]Precedence{
		"OR": PrecOr, "AND": PrecAnd, "NOT": PrecNot, "=": PrecCompare, "<>": PrecCompare, "!=": PrecCompare, "<": PrecCompare,
		"<=": PrecCompare, ">": PrecCompare, ">=": PrecCompare, "<=>": PrecCompare, "IS": PrecCompare, "IN": PrecCompare,
		"LIKE": PrecCompare, "ILIKE": PrecCompare, "GLOB": PrecCompare, "ESCAPE": PrecCompare, "||": PrecConcat,
		"+": PrecAdd, "-": PrecAdd, "*": PrecMul, "/": PrecMul, "%": PrecMul, "//": PrecMul, "DIV": PrecMul, "MOD": PrecMul, "COLLATE": PrecCollate,
	}
)

// analyze works out the precedence of the whole, and what each hole needs. It gives what is wrong, if anything is.
func (t *Template) analyze(lexemes []lexeme) (problem string) {
	t.Precedence = PrecAtom
	var open []int
	operand := false // one has just ended
	for i, l := range lexemes {
		lower := func(to Precedence) {
			if len(open) == 0 {
				t.Precedence = min(t.Precedence, to)
			}
		}
		prec, isBinary := binary[l.text]
		t.Collates = t.Collates || l.text == "COLLATE"
		switch {
		case l.text == "" && t.Parts[l.part].Hole >= DistinctClause:
		case l.text == "(" || l.text == "[" || l.text == "CASE":
			open, operand = append(open, i), false
		case l.text == ")" || l.text == "]" || l.text == "END":
			if len(open) == 0 || lexemes[open[len(open)-1]].text != map[string]string{")": "(", "]": "[", "END": "CASE"}[l.text] {
				return "a " + l.text + " that closes nothing"
			}
			lexemes[open[len(open)-1]].partner = i
			open, operand = open[:len(open)-1], true
		case isBinary && !l.isCall:
			if !operand && prec == PrecAdd {
				prec = PrecSign
			}
			lower(prec)
			operand = false
		case l.text != "" && strings.Trim(l.text, operatorCharacters+":") == "":
			lower(PrecCompare)
			operand = false
		default:
			// Operands side by side are an operator that we do not know, unless they are a typed literal.
			if operand && (i != 1 || len(lexemes) != 2 || lexemes[0].text == "" || l.text == "" && t.Parts[l.part].Hole <= AsOutput) {
				lower(PrecOr)
			}
			operand = true
		}
		if l.text == "" {
			t.require(lexemes, i)
		}
	}
	if len(open) > 0 {
		return "a " + lexemes[open[len(open)-1]].text + " that is never closed"
	}
	return ""
}

// require works out what a hole needs from the lexemes on either side of it.
func (t *Template) require(lexemes []lexeme, i int) {
	part := &t.Parts[lexemes[i].part]
	needs := func(j int) Precedence {
		if j < 0 || j == len(lexemes) || slices.Contains(separators, lexemes[j].text) && (j < i || lexemes[j].text != "[") {
			return PrecOr
		}
		if lexemes[j].text == "" && t.Parts[lexemes[j].part].Hole >= Positions {
			return PrecOr
		}
		switch prec, isBinary := binary[lexemes[j].text]; {
		case !isBinary || prec == PrecConcat || prec == PrecCollate:
			return PrecAtom
		case prec <= PrecCompare:
			return PrecConcat // an AND may be that of a BETWEEN
		case j > i:
			return prec
		case j == 0 || isOperandStart(lexemes[j-1].text):
			return PrecAtom // a sign
		default:
			return prec + 1
		}
	}
	part.Least = max(needs(i-1), needs(i+1))
	part.Chains = needs(i-1) == PrecOr && i+1 < len(lexemes) && lexemes[i+1].text == "||"
}

// isOperandStart reports whether an operand, and no binary operator, follows a lexeme.
func isOperandStart(text string) bool {
	_, isBinary := binary[text]
	return isBinary || slices.Contains(separators, text) && text != ")" && text != "]" && text != "END"
}
