package formula

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/expr-lang/expr"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// evaluate runs an expression in which x and y are numbers and xs is a list of three scalars.
func evaluate(text string) (value any, err error) {
	defer Recover(&err)
	scope := &Scope{Library: NewLibrary(), Frame: &Frame{}}
	scope.Define("x", Constant(2.5))
	scope.Define("y", Constant(-3.0))
	scope.Define("xs", Constant(algebra.List{algebra.Int(1), algebra.Int(2), algebra.Int(1)}))
	e, err := Compile(&dsl.File{Source: diag.Source{Name: "f", Text: text}}, dsl.Expr{Text: text}, scope)
	if err != nil {
		return nil, err
	}
	env := &Env{Slots: make([]Slot, scope.Frame.Size())}
	switch e := e.(type) {
	case Of[float64]:
		return e(env), nil
	case Of[bool]:
		return e(env), nil
	}
	return e.Sort(), nil
}

func TestExpressions(t *testing.T) {
	datadriven.RunTest(t, "testdata/expressions", func(_ *testing.T, d *datadriven.TestData) string {
		value, err := evaluate(d.Input)
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(value)
	})
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) number(depth int) string {
	if depth == 0 {
		return g.pick("x", "y", "0.0", "1.0", "7.25", "1e3")
	}
	a, b := g.number(depth-1), g.number(g.IntN(depth))
	return g.pick(
		a+g.pick(" + ", " - ", " * ", " / ", " ** ")+b, "("+a+g.pick(" + ", " - ")+b+")", "-("+a+")",
		g.pick("abs", "ceil", "floor", "round")+"("+a+")", "("+g.truth(depth-1)+" ? "+a+" : "+b+")",
		g.pick("min", "max")+"("+g.number(0)+", "+g.number(0)+")",
	)
}

func (g generator) truth(depth int) string {
	if depth == 0 {
		return g.pick("true", "false", "x in [1.0, 2.5]", "y not in [x, y]")
	}
	return g.pick(
		g.number(depth-1)+g.pick(" < ", " <= ", " > ", " >= ", " == ", " != ")+g.number(depth-1),
		g.truth(depth-1)+g.pick(" && ", " || ", " and ", " or ")+g.truth(depth-1), "!("+g.truth(depth-1)+")",
	)
}

func TestAgreesWithExpr(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	for range 2000 {
		text := g.pick(g.number(3), g.truth(3))
		want, err := expr.Eval(text, map[string]any{"x": 2.5, "y": -3.0})
		if err != nil {
			t.Fatal(err)
		}
		got, err := evaluate(text)
		a, _ := got.(float64)
		b, _ := want.(float64)
		if bothNaN := math.IsNaN(a) && math.IsNaN(b); err != nil || got != want && !bothNaN {
			t.Fatalf("%s = %v (%v), want %v", text, got, err, want)
		}
	}
}
