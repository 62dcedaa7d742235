package dsl

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Tree is a pattern or a replacement: label: head[subscripts](inputs).
type Tree struct {
	Pos    lexer.Position
	Label  *Name
	Heads  []Name
	Number string
	// SQL is set for SQL in backquotes, which has at most a label beside it.
	SQL        *Quoted
	Bracketed  bool
	Subscripts []Expr
	Applied    bool
	Inputs     []*Input
}

// Input is one input of a tree, or many: xs... or tree for x in xs beside y in ys if condition.
type Input struct {
	Tree   *Tree
	Spread bool
	For    []*Loop
	If     *Expr
}

// Word gives the tree's name if it is nothing but a name, and else "".
func (t *Tree) Word() string {
	if len(t.Heads) != 1 || t.Bracketed || t.Applied {
		return ""
	}
	return t.Heads[0].Text
}

// Parse reads a tree, so that a grammar for participle may have one.
//
//	Tree  = [Name ":"] (Name | "(" Name {"|" Name} ")" | Number) ["[" [Expr {";" Expr}] "]"] ["(" [Input {"," Input}] ")"]
//	      | [Name ":"] Quoted
//	Input = Tree ["..." | "for" Loop {"beside" Loop} ["if" Expr]]
func (t *Tree) Parse(tokens *lexer.PeekingLexer) error {
	p := parser{tokens: tokens}
	if !p.atTree() {
		return participle.NextMatch
	}
	if *t = *p.tree(); p.fault != nil {
		return p.fault
	}
	return nil
}

func (p *parser) atTree() bool {
	return p.at(nameToken) || p.at(numberToken) || p.at(quotedToken) || p.at(punctuationToken) && p.tokens.Peek().Value == "("
}

func (p *parser) tree() *Tree {
	t := &Tree{Pos: p.place()}
	if p.head(t); len(t.Heads) == 1 && t.Heads[0].Pos == t.Pos && p.accept(":") {
		t.Label, t.Heads = &t.Heads[0], nil
		p.head(t)
	}
	if t.SQL != nil {
		return t
	}
	if t.Bracketed = p.accept("["); t.Bracketed {
		for more := p.at(exprToken); more; more = p.accept(";") {
			t.Subscripts = append(t.Subscripts, p.expr())
		}
		p.expect("]")
	}
	if t.Applied = p.accept("("); t.Applied {
		for more := p.atTree(); more; more = p.accept(",") {
			t.Inputs = append(t.Inputs, p.input())
		}
		p.expect(")")
	}
	return t
}

func (p *parser) head(t *Tree) {
	switch {
	case p.at(numberToken):
		t.Number = p.tokens.Next().Value
	case p.at(quotedToken):
		t.SQL = new(p.quoted())
	case p.accept("("):
		for more := true; more; more = p.accept("|") {
			t.Heads = append(t.Heads, p.name())
		}
		p.expect(")")
	default:
		t.Heads = []Name{p.take(nameToken, "a tree such as select[p](r)")}
	}
}

func (p *parser) input() *Input {
	input := &Input{Tree: p.tree()}
	input.Spread = p.accept("...")
	for more := !input.Spread && p.accept("for"); more; more = p.accept("beside") {
		input.For = append(input.For, p.loop())
	}
	if input.For != nil && p.accept("if") {
		input.If = new(p.expr())
	}
	return input
}
