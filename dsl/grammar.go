package dsl

// Each function here reads what its comment shows. Brackets hold what may be left out, and braces what may be repeated.

// "use" String | "fn" Fn | "pipeline" Pipeline | "operator" Operator | "split" Split | ("rule" | "policy" | "lint") Rule | "model" Model
func (p *parser) decl() *Decl {
	d := &Decl{Pos: p.place()}
	switch {
	case p.accept("use"):
		d.Use = p.text()
	case p.accept("fn"):
		d.Fn = p.fn()
	case p.accept("pipeline"):
		d.Pipeline = p.pipeline()
	case p.accept("operator"):
		d.Operator = p.operator()
	case p.accept("split"):
		d.Split = p.split()
	case p.accept("rule"):
		d.Rule = p.rule()
	case p.accept("policy"):
		d.Policy = p.rule()
	case p.accept("lint"):
		d.Lint = p.rule()
	case p.accept("model"):
		d.Model = p.model()
	default:
		p.fail("a declaration, such as rule NAME in PHASE { … } or model NAME { … }")
	}
	return d
}

// Name "(" [Names] ")" "=" Expr
func (p *parser) fn() *Fn {
	fn := &Fn{Name: p.name()}
	if p.expect("("); p.at(nameToken) {
		fn.Params = p.names()
	}
	p.expect(")")
	p.expect("=")
	fn.Body = p.expr()
	return fn
}

// "{" {("rewrite" | "search") Names} "}"
func (p *parser) pipeline() *Pipeline {
	pipeline := &Pipeline{}
	for p.expect("{"); ; {
		at, kind := p.place(), p.oneOf("rewrite", "search")
		if kind == "" {
			p.expect("}")
			return pipeline
		}
		pipeline.Steps = append(pipeline.Steps, &Step{at, kind, p.names()})
	}
}

// Tree ("=" Tree | "implements" Name {("keeps" | "probes" | "fetches") Name})
func (p *parser) operator() *Operator {
	op := &Operator{Shape: p.tree()}
	if p.accept("=") {
		op.Meaning = p.tree()
		return op
	}
	p.expect("implements")
	for op.Implements = p.name(); ; {
		kind := p.oneOf("keeps", "probes", "fetches")
		if kind == "" {
			return op
		}
		op.Traits = append(op.Traits, &Trait{kind, p.name()})
	}
}

// Tree "{" "partial" Binding {"," Binding} "final" Tree "}"
func (p *parser) split() *Split {
	split := &Split{Call: p.tree()}
	p.expect("{")
	p.expect("partial")
	for more := true; more; more = p.accept(",") {
		split.Partials = append(split.Partials, p.binding())
	}
	p.expect("final")
	split.Final = p.tree()
	p.expect("}")
	return split
}

// Name "=" Tree
func (p *parser) binding() *Binding { return &Binding{p.assigned(), p.tree()} }

// Name "=" Expr
func (p *parser) definition() *Definition { return &Definition{p.assigned(), p.expr()} }

// Name "in" Expr
func (p *parser) loop() *Loop {
	name := p.name()
	p.expect("in")
	return &Loop{name, p.expr()}
}

// Name ["in" Names] ["within" Number "tables"] "{" Tree {Clause} "=>" (Tree | String ["at" Expr])
// {"law" Name "(" Names ")" | "example" Quoted "=>" Quoted} "}"
func (p *parser) rule() *Rule {
	r := &Rule{Name: p.name()}
	if p.accept("in") {
		r.Phases = p.names()
	}
	if p.accept("within") {
		r.Within = p.take(numberToken, "a number").Text
		p.expect("tables")
	}
	p.expect("{")
	r.Pattern = p.tree()
	for clause := p.clause(); clause != nil; clause = p.clause() {
		r.Clauses = append(r.Clauses, clause)
	}
	if p.expect("=>"); !p.at(stringToken) {
		r.Replacement = p.tree()
	} else if r.Message = p.text(); p.accept("at") {
		r.At = new(p.expr())
	}
	for {
		switch {
		case p.accept("law"):
			name := p.name()
			p.expect("(")
			r.Laws = append(r.Laws, &Law{name, p.names()})
			p.expect(")")
		case p.accept("example"):
			before := p.quoted()
			p.expect("=>")
			r.Examples = append(r.Examples, &Example{before, p.quoted()})
		default:
			r.End = p.brace()
			return r
		}
	}
}

// "let" Definition | "if" Expr | "for" Loop | "with" Binding; or nothing, for nil
func (p *parser) clause() *Clause {
	switch at := p.place(); {
	case p.accept("let"):
		return &Clause{Pos: at, Let: p.definition()}
	case p.accept("if"):
		return &Clause{Pos: at, If: new(p.expr())}
	case p.accept("for"):
		return &Clause{Pos: at, For: p.loop()}
	case p.accept("with"):
		return &Clause{Pos: at, With: p.binding()}
	}
	return nil
}

// Name ["extends" (Name | String)] "{" {Statement} "}"
func (p *parser) model() *Model {
	m := &Model{Name: p.name()}
	if extends := p.accept("extends"); extends && p.at(stringToken) {
		m.ParentFile = p.text()
	} else if extends {
		m.Parent = new(p.name())
	}
	p.expect("{")
	for s := p.statement(); s != nil; s = p.statement() {
		m.Statements = append(m.Statements, s)
	}
	m.End = p.brace()
	return m
}

// ("param" | "let") Definition | "minimize" Expr | "unit" String | Kind Names ("=" Expr | "{" Definition {Definition} "}");
// or nothing, for nil
func (p *parser) statement() *Statement {
	at := p.place()
	switch {
	case p.accept("param"):
		return &Statement{Pos: at, Param: p.definition()}
	case p.accept("let"):
		return &Statement{Pos: at, Let: p.definition()}
	case p.accept("minimize"):
		return &Statement{Pos: at, Minimize: new(p.expr())}
	case p.accept("unit"):
		return &Statement{Pos: at, Unit: p.text()}
	}
	kind := p.oneOf("cost", "startup", "share", "rows", "width", "messages", "selectivity", "estimate")
	if kind == "" {
		return nil
	}
	f := &Formula{Kind: kind, Subjects: p.names()}
	if p.accept("{") {
		for more := true; more; more = p.at(nameToken) {
			f.Parts = append(f.Parts, p.definition())
		}
		p.expect("}")
	} else {
		p.expect("=")
		f.Value = new(p.expr())
	}
	return &Statement{Pos: at, Formula: f}
}
