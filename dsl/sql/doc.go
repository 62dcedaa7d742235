// Package sql reads PostgreSQL's dialect: it parses a query, resolves its names in a [Schema], checks its types, and
// gives a tree of the algebra. What the algebra cannot say is refused by name, with its place in the text.
//
// [Split] cuts a script into statements. [Bind] reads a query that can be planned. [BindStatement] also reads those
// that lock or write, and notes where each part stands in the text. [BindCondition], [BindList] and [ParseType] read
// the pieces of SQL that stand in catalogs and plans.
//
// The binder translates and never simplifies, since rewrites belong to rules. A query block becomes, from the top,
//
//	limit(sort(distinct(project(project_set(window(select[having](aggregate(select[where](joins)))))))))
//
// without the operators that it has no need of. Rules may rely on these shapes:
//
//   - A comma list is a left-deep tree of joins without conditions. RIGHT JOIN is a left join, swapped.
//   - A subquery is a dependent join below the operator that reads its result: apply_scalar, apply_exists or
//     apply_any. ALL is NOT over ANY. A LATERAL subquery that reads its left is apply or apply_left.
//   - Keys of grouping, sorting and windows are plain columns, computed by a projection below.
//   - Views are written out at each use, with fresh columns. So are WITH queries, but for those that [Keeping] says
//     stay: each is a with_query over its statement, and a with_scan at each use. A recursive one is a
//     recursive_union, whose right input reads the latest rows by a with_scan.
//   - A function in FROM is a function_scan, or values if its rows are known.
//   - The arms of a set operator are projected to the same fresh columns. UNION is distinct over union_all.
//   - Strings, NULLs and parameters have the type of their context. A conversion that PostgreSQL makes unasked is a
//     cast wherever it changes meaning.
//
// Inside the package a mistake unwinds by a panic, which every entry point turns into an error.
package sql
