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

// Parse reads a tree for participle. Trees are most of a pack, and reading them without reflection halves the start-up.
//
//	Tree  = [Name ":"] (Name | "(" Name {"|" Name} ")" | Number) ["[" [Expr {";" Expr}] "]"] ["(" [Input {"," Input}] ")"]
//	      | [Name ":"] Quoted
//	Input = Tree ["..." | "for" Loop {"beside" Loop} ["if" Expr]]
func (t *Tree) Parse(tokens *lexer.PeekingLexer) error {
	p := treeParser{tokens: tokens}
	if !p.atTree() {
		return participle.NextMatch
	}
	p.tree(t)
	return p.err
}

// treeParser takes no more tokens after its first error.
type treeParser struct {
	tokens *lexer.PeekingLexer
	err    error
}

func (p *treeParser) at(kind lexer.TokenType) bool {
	return p.err == nil && p.tokens.Peek().Type == kind
}

func (p *treeParser) atTree() bool {
	return p.at(nameToken) || p.at(numberToken) || p.at(quotedToken) || p.at(punctuationToken) && p.tokens.Peek().Value == "("
}

// accept takes a keyword or a mark, if it comes next.
func (p *treeParser) accept(word string) bool {
	found := (p.at(nameToken) || p.at(punctuationToken)) && p.tokens.Peek().Value == word
	if found {
		p.tokens.Next()
	}
	return found
}

func (p *treeParser) fail(expected string) {
	if p.err == nil {
		p.err = &participle.UnexpectedTokenError{Unexpected: *p.tokens.Peek(), Expect: expected}
	}
}

func (p *treeParser) expect(word string) {
	if !p.accept(word) {
		p.fail(`"` + word + `"`)
	}
}

func (p *treeParser) take(kind lexer.TokenType, what string) Name {
	if !p.at(kind) {
		p.fail(what)
		return Name{}
	}
	token := p.tokens.Next()
	return Name{token.Pos, token.Value}
}

func (p *treeParser) expr() Expr { return Expr(p.take(exprToken, "Expr")) }

func (p *treeParser) tree(t *Tree) {
	t.Pos = p.tokens.Peek().Pos
	if p.head(t); len(t.Heads) == 1 && t.Heads[0].Pos == t.Pos && p.accept(":") {
		t.Label, t.Heads = &t.Heads[0], nil
		p.head(t)
	}
	if t.SQL != nil {
		return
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
}

func (p *treeParser) head(t *Tree) {
	switch {
	case p.at(numberToken):
		t.Number = p.tokens.Next().Value
	case p.at(quotedToken):
		t.SQL = new(Quoted(p.take(quotedToken, "Quoted")))
	case p.accept("("):
		for more := true; more; more = p.accept("|") {
			t.Heads = append(t.Heads, p.take(nameToken, "Name"))
		}
		p.expect(")")
	default:
		t.Heads = []Name{p.take(nameToken, "Tree")}
	}
}

func (p *treeParser) input() *Input {
	input := &Input{Tree: &Tree{}}
	p.tree(input.Tree)
	input.Spread = p.accept("...")
	for more := !input.Spread && p.accept("for"); more; more = p.accept("beside") {
		name := p.take(nameToken, "Name")
		p.expect("in")
		input.For = append(input.For, &Loop{name, p.expr()})
	}
	if input.For != nil && p.accept("if") {
		condition := p.expr()
		input.If = &condition
	}
	return input
}
