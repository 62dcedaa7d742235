package sql

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/internal/signature"
)

// unstatedDefault stands for a default value, which is not kept. It is no expression.
const unstatedDefault = "?"

// newRoutine gives a routine with its parameters, as volatile.
func (r *ddlReader) newRoutine(name, parameters []*ast.Node) *signature.Routine {
	f := &signature.Routine{Declared: true, Volatile: true}
	f.Schema, f.Name = r.nameOf(name)
	for _, node := range parameters {
		p := node.GetFunctionParameter()
		param := signature.Param{Name: p.GetName(), Type: r.typeNamed(cmp.Or(p.GetArgType(), node.GetTypeName())).Entry()}
		if p.GetDefexpr() != nil {
			param.Default, p.Defexpr = unstatedDefault, &ast.Node{Node: &ast.Node_AConst{AConst: &ast.A_Const{Isnull: true}}}
		}
		switch p.GetMode() {
		case ast.FunctionParameterMode_FUNC_PARAM_OUT, ast.FunctionParameterMode_FUNC_PARAM_TABLE:
			f.Outputs = append(f.Outputs, param)
			continue
		case ast.FunctionParameterMode_FUNC_PARAM_INOUT:
			f.Outputs = append(f.Outputs, param)
		case ast.FunctionParameterMode_FUNC_PARAM_VARIADIC:
			f.Variadic = true
		}
		f.Params = append(f.Params, param)
	}
	return f
}

func (r *ddlReader) addRoutine(kind string, f *signature.Routine, node *ast.Node) {
	f.Volatile = f.Volatile || r.mode == uncertain
	r.declared.table.AddRoutine(f)
	r.routines = append(r.routines, f)
	r.record(kind, qualifiedName(f.Schema, f.Name), node)
}

func (r *ddlReader) createFunction(node *ast.Node, s *ast.CreateFunctionStmt) {
	if s.IsProcedure {
		return
	}
	f := r.newRoutine(s.Funcname, s.Parameters)
	switch {
	case s.ReturnType != nil:
		f.Result = r.typeNamed(s.ReturnType).Entry()
	case len(f.Outputs) == 1:
		f.Result = f.Outputs[0].Type
	default:
		f.Result = signature.Builtin("record")
	}
	if s.ReturnType.GetSetof() {
		f.Class = signature.Set
	}
	s.SqlBody, s.Options = nil, applyOptions(f, s.Options)
	r.addRoutine("function", f, node)
}

// applyOptions gives the options that bear on a call.
func applyOptions(f *signature.Routine, options []*ast.Node) []*ast.Node {
	if volatility := option(options, "volatility"); volatility != "" {
		f.Stable, f.Volatile = volatility == "stable", volatility == "volatile"
	}
	if strict := option(options, "strict"); strict != "" {
		f.Strict = isOn(strict)
	}
	if option(options, "window") != "" {
		f.Class = signature.Window
	}
	return slices.DeleteFunc(options, func(o *ast.Node) bool {
		return !slices.Contains([]string{"volatility", "strict", "window"}, o.GetDefElem().GetDefname())
	})
}

// takeRoutines drops the overloads that a statement names, and gives them.
func (r *ddlReader) takeRoutines(object *ast.ObjectWithArgs) []*signature.Routine {
	named := r.newRoutine(object.Objname, slices.DeleteFunc(slices.Clone(object.Objargs), func(n *ast.Node) bool { return n.GetTypeName() == nil }))
	written, _ := splitName(object.Objname)
	for _, schema := range searched(written, r.path) {
		taken := r.declared.table.DropRoutines(schema, named.Name, func(f *signature.Routine) bool {
			return object.ArgsUnspecified || named.SameParams(f)
		})
		if taken != nil {
			return taken
		}
	}
	return nil
}

func (r *ddlReader) alterFunction(node *ast.Node, s *ast.AlterFunctionStmt) {
	for _, f := range r.takeRoutines(s.Func) {
		s.Actions = applyOptions(f, s.Actions)
		if r.declared.table.AddRoutine(f); len(s.Actions) > 0 {
			r.record("function", qualifiedName(f.Schema, f.Name), node)
		}
	}
}

// implementation finds the function that an option of an aggregate or an operator names, or gives nil.
func (r *ddlReader) implementation(name string, args ...*signature.Type) *signature.Routine {
	overloads := r.declared.table.Overloads(name, args...)
	if len(overloads) == 1 {
		return overloads[0]
	}
	if call, err := r.declared.table.Resolve(name, false, args); err == nil {
		return call.Routine
	}
	return nil
}

func (r *ddlReader) createAggregate(node *ast.Node, s *ast.DefineStmt) {
	var parameters []*ast.Node
	if base := optionValue(s.Definition, "basetype"); base != nil {
		parameters = []*ast.Node{base}
	} else if len(s.Args) > 0 {
		parameters = s.Args[0].GetList().GetItems()
	}
	f := r.newRoutine(s.Defnames, parameters)
	f.Class, f.Result = signature.Aggregate, r.typeNamed(optionValue(s.Definition, "stype").GetTypeName()).Entry()
	if len(s.Args) > 1 && s.Args[1].GetInteger().GetIval() >= 0 {
		f.Class = signature.WithinGroup
	}
	if final := option(s.Definition, "finalfunc"); final != "" {
		f.Result = cmp.Or(r.implementation(final, f.Result), &signature.Routine{}).Result
	}
	r.addRoutine("function", f, node)
}

func (r *ddlReader) createOperator(node *ast.Node, s *ast.DefineStmt) {
	operands := slices.DeleteFunc([]*ast.Node{optionValue(s.Definition, "leftarg"), optionValue(s.Definition, "rightarg")},
		func(n *ast.Node) bool { return n == nil })
	f := r.newRoutine(s.Defnames, operands)
	var types []*signature.Type
	for _, p := range f.Params {
		types = append(types, p.Type)
	}
	if does := r.implementation(cmp.Or(option(s.Definition, "function"), option(s.Definition, "procedure")), types...); does != nil {
		f.Class, f.Result, f.Strict, f.Stable, f.Volatile = does.Class, does.Result, does.Strict, does.Stable, does.Volatile
	}
	r.addRoutine("operator", f, node)
}
