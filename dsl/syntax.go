package dsl

import (
	"cmp"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/planwright/planwright/dsl/diag"
)

// File is a parsed .rules or .cost file.
type File struct {
	Decls    []*Decl `parser:"@@*"`
	Source   diag.Source
	Comments []Comment
}

// Comment is one // comment.
type Comment struct {
	Offset int
	Text   string // with its slashes
}

// Decl is one declaration; one of its pointers is set.
type Decl struct {
	Pos      lexer.Position
	Use      *String   `parser:"  'use' @@"`
	Fn       *Fn       `parser:"| 'fn' @@"`
	Pipeline *Pipeline `parser:"| 'pipeline' @@"`
	Operator *Operator `parser:"| 'operator' @@"`
	Split    *Split    `parser:"| 'split' @@"`
	Rule     *Rule     `parser:"| 'rule' @@"`
	Policy   *Rule     `parser:"| 'policy' @@"`
	Lint     *Rule     `parser:"| 'lint' @@"`
	Model    *Model    `parser:"| 'model' @@"`
}

// AnyRule gives a rule, a policy or a lint, or nil for another declaration.
func (d *Decl) AnyRule() *Rule { return cmp.Or(d.Rule, d.Policy, d.Lint) }

// Name is an identifier.
type Name struct {
	Pos  lexer.Position
	Text string `parser:"@Name"`
}

// String is a text in double quotes, without them.
type String struct {
	Pos  lexer.Position
	Text string `parser:"@String"`
}

// Quoted is a tree or an SQL expression in backquotes, without them.
type Quoted struct {
	Pos  lexer.Position
	Text string `parser:"@Quoted"`
}

// Expr is an expr expression, not yet parsed.
type Expr struct {
	Pos  lexer.Position
	Text string `parser:"@Expr"`
}

// Fn is a helper function.
type Fn struct {
	Name   Name   `parser:"@@"`
	Params []Name `parser:"'(' (@@ (',' @@)*)? ')'"`
	Body   Expr   `parser:"'=' @@"`
}

// Pipeline says in which order the phases run.
type Pipeline struct {
	Steps []*Step `parser:"'{' @@* '}'"`
}

// Step is one line of a pipeline.
type Step struct {
	Pos    lexer.Position
	Kind   string `parser:"@('rewrite' | 'search')"`
	Phases []Name `parser:"@@ (',' @@)*"`
}

// Operator declares a physical operator: one that implements a logical one, or one that means a tree of them.
type Operator struct {
	Shape      *Tree    `parser:"@@"`
	Meaning    *Tree    `parser:"( '=' @@"`
	Implements Name     `parser:"| 'implements' @@"`
	Traits     []*Trait `parser:"  @@* )"`
}

// Trait says how a physical operator treats one of its inputs.
type Trait struct {
	Kind  string `parser:"@('keeps' | 'probes' | 'fetches')"`
	Input Name   `parser:"@@"`
}

// Split says how an aggregate is computed in two stages.
type Split struct {
	Call     *Tree      `parser:"@@ '{'"`
	Partials []*Binding `parser:"'partial' @@ (',' @@)*"`
	Final    *Tree      `parser:"'final' @@ '}'"`
}

// Binding gives a tree a name.
type Binding struct {
	Name Name  `parser:"@@ '='"`
	Tree *Tree `parser:"@@"`
}

// Definition gives an expression a name.
type Definition struct {
	Name  Name `parser:"@@ '='"`
	Value Expr `parser:"@@"`
}

// Loop takes each item of a list in turn.
type Loop struct {
	Name Name `parser:"@@ 'in'"`
	List Expr `parser:"@@"`
}

// Rule is a pattern, clauses and a replacement. A policy and a lint have no phases, and a lint has a message in the place
// of a replacement, perhaps with the part that it is about.
type Rule struct {
	Name        Name       `parser:"@@"`
	Phases      []Name     `parser:"('in' @@ (',' @@)*)?"`
	Within      string     `parser:"('within' @Number 'tables')? '{'"`
	Pattern     *Tree      `parser:"@@"`
	Clauses     []*Clause  `parser:"@@*"`
	Replacement *Tree      `parser:"'=>' ( @@"`
	Message     *String    `parser:"     | @@"`
	At          *Expr      `parser:"       ('at' @@)? )"`
	Laws        []*Law     `parser:"( 'law' @@"`
	Examples    []*Example `parser:"| 'example' @@ )*"`
	End         Brace      `parser:"@@"`
}

// Outcome gives the place of the replacement or the message.
func (r *Rule) Outcome() lexer.Position {
	if r.Message != nil {
		return r.Message.Pos
	}
	return r.Replacement.Pos
}

// Brace is the end of a block.
type Brace struct {
	Pos  lexer.Position
	Text string `parser:"@'}'"`
}

// Clause is one line between a pattern and its replacement; one of its pointers is set.
type Clause struct {
	Pos  lexer.Position
	Let  *Definition `parser:"  'let' @@"`
	If   *Expr       `parser:"| 'if' @@"`
	For  *Loop       `parser:"| 'for' @@"`
	With *Binding    `parser:"| 'with' @@"`
}

// Law names the algebraic law that a rule states.
type Law struct {
	Name      Name   `parser:"@@"`
	Operators []Name `parser:"'(' @@ (',' @@)* ')'"`
}

// Example shows a rule at work.
type Example struct {
	Before Quoted `parser:"@@ '=>'"`
	After  Quoted `parser:"@@"`
}

// Model is a cost model.
type Model struct {
	Name       Name         `parser:"@@"`
	Parent     *Name        `parser:"('extends' ( @@"`
	ParentFile *String      `parser:"           | @@ ))?"`
	Statements []*Statement `parser:"'{' @@*"`
	End        Brace        `parser:"@@"`
}

// Statement is one entry of a model; one of its pointers is set.
type Statement struct {
	Pos      lexer.Position
	Param    *Definition `parser:"  'param' @@"`
	Let      *Definition `parser:"| 'let' @@"`
	Minimize *Expr       `parser:"| 'minimize' @@"`
	Unit     *String     `parser:"| 'unit' @@"`
	Formula  *Formula    `parser:"| @@"`
}

// Formula gives a cost or an estimate for some subjects: one expression, or named parts that add up.
type Formula struct {
	Kind     string        `parser:"@('cost' | 'rows' | 'width' | 'messages' | 'selectivity' | 'estimate')"`
	Subjects []Name        `parser:"@@ (',' @@)*"`
	Value    *Expr         `parser:"( '=' @@"`
	Parts    []*Definition `parser:"| '{' @@+ '}' )"`
}

// Doc gives the comment lines that stand right above an offset, without their slashes.
func (f *File) Doc(offset int) string {
	var lines []string
	text := f.Source.Text
	for end := strings.LastIndexByte(text[:offset], '\n'); end >= 0; {
		start := strings.LastIndexByte(text[:end], '\n')
		line, isComment := strings.CutPrefix(strings.TrimSpace(text[start+1:end]), "//")
		if !isComment {
			break
		}
		lines, end = append([]string{strings.TrimSpace(line)}, lines...), start
	}
	return strings.Join(lines, " ")
}

// Errorf makes an error that points at a place in the file.
func (f *File) Errorf(at lexer.Position, format string, args ...any) *diag.Error {
	return f.Source.Errorf(at.Offset, format, args...)
}
