// Package notation prints and reads the algebra as it is written on a blackboard: subscripts in brackets, inputs in
// parentheses.
//
//	project[ename](join[emp.eno = asg.eno](emp, select[resp = 'Manager'](asg)))
//	nested_loop_join[emp.eno = asg.eno](ship[s5](scan[emp1]), ship[s5](scan[asg1]))
//
// Subscripts are SQL expressions. A saved plan is this text, and what [Print] writes [Parse] reads back as the same
// query.
//
// In a tree a column is an identity; in text it is a name. [Labels] therefore gives every column of a tree a name of
// its own, and the reader takes one name to be one column: scans under one alias share their columns, as do the
// definitions of one name in different subtrees. What the tree alone does not say about the result (the order and
// names of its columns, and which are only there to sort by) is said by output[...] around the root.
package notation
