package dsl

import (
	"cmp"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/planwright/planwright/dsl/diag"
)

// File is a parsed .rules or .cost file.
type File struct {
	Decls    []*Decl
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
	Use      *String
	Fn       *Fn
	Pipeline *Pipeline
	Operator *Operator
	Split    *Split
	Rule     *Rule
	Policy   *Rule
	Lint     *Rule
	Model    *Model
}

// AnyRule gives a rule, a policy or a lint, or nil for another declaration.
func (d *Decl) AnyRule() *Rule { return cmp.Or(d.Rule, d.Policy, d.Lint) }

// Name is an identifier.
type Name struct {
	Pos  lexer.Position
	Text string
}

// String is a text in double quotes, without them.
type String struct {
	Pos  lexer.Position
	Text string
}

// Quoted is a tree or an SQL expression in backquotes, without them.
type Quoted struct {
	Pos  lexer.Position
	Text string
}

// Expr is an expr expression, not yet parsed.
type Expr struct {
	Pos  lexer.Position
	Text string
}

// Fn is a helper function.
type Fn struct {
	Name   Name
	Params []Name
	Body   Expr
}

// Pipeline says in which order the phases run.
type Pipeline struct {
	Steps []*Step
}

// Step is one line of a pipeline.
type Step struct {
	Pos    lexer.Position
	Kind   string
	Phases []Name
}

// Operator declares a physical operator: one that implements a logical one, or one that means a tree of them.
type Operator struct {
	Shape      *Tree
	Meaning    *Tree
	Implements Name
	Traits     []*Trait
}

// Trait says how a physical operator treats one of its inputs.
type Trait struct {
	Kind  string
	Input Name
}

// Split says how an aggregate is computed in two stages.
type Split struct {
	Call     *Tree
	Partials []*Binding
	Final    *Tree
}

// Binding gives a tree a name.
type Binding struct {
	Name Name
	Tree *Tree
}

// Definition gives an expression a name.
type Definition struct {
	Name  Name
	Value Expr
}

// Loop takes each item of a list in turn.
type Loop struct {
	Name Name
	List Expr
}

// Rule is a pattern, clauses and a replacement. A policy and a lint have no phases, and a lint has a message in the place
// of a replacement, perhaps with the part that it is about.
type Rule struct {
	Name        Name
	Phases      []Name
	Within      string
	Pattern     *Tree
	Clauses     []*Clause
	Replacement *Tree
	Message     *String
	At          *Expr
	Laws        []*Law
	Examples    []*Example
	End         Brace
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
	Text string
}

// Clause is one line between a pattern and its replacement; one of its pointers is set.
type Clause struct {
	Pos  lexer.Position
	Let  *Definition
	If   *Expr
	For  *Loop
	With *Binding
}

// Law names the algebraic law that a rule states.
type Law struct {
	Name      Name
	Operators []Name
}

// Example shows a rule at work.
type Example struct {
	Before Quoted
	After  Quoted
}

// Model is a cost model.
type Model struct {
	Name       Name
	Parent     *Name
	ParentFile *String
	Statements []*Statement
	End        Brace
}

// Statement is one entry of a model; one of its pointers is set.
type Statement struct {
	Pos      lexer.Position
	Param    *Definition
	Let      *Definition
	Minimize *Expr
	Unit     *String
	Formula  *Formula
}

// Formula gives a cost or an estimate for some subjects: one expression, or named parts that add up.
type Formula struct {
	Kind     string
	Subjects []Name
	Value    *Expr
	Parts    []*Definition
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
