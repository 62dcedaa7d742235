// Package signature knows PostgreSQL's types, casts, functions and operators, and chooses among overloads as the
// chapter "Type Conversion" of its manual says.
//
// Three text files hold what is known. postgresql.tsv is generated from a server's catalogs by catalogs.sql, with
// the common extensions. forms.tsv has, in the same format, what SQL writes like a function but the catalogs lack.
// facts.txt says what no catalog does, such as that a function cannot fail.
//
// A row of the first two has fields divided by tabs:
//
//	type      name  category  element or subtype  properties  extension
//	cast      from  to        context             properties  extension
//	function  name  result    parameters          properties  extension
//	operator  name  result    parameters          properties  extension
//
// A parameter is a type, then perhaps its name, then perhaps = and its default; semicolons divide them. Those that a
// function puts out follow its result. The generated rows are sorted, so that a name is found by binary search and
// start-up reads none of them.
//
// A [Table] adds a schema's own declarations. The nil Table has PostgreSQL's alone.
package signature

//go:generate go test -run TestGeneratedTable -generate
