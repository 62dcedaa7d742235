package lsp

// What the language's own words mean. Operators and functions carry their own documentation.
var (
	declarationKeywords = map[string]string{
		"use":      "Loads another file too. The path is relative to this one.",
		"fn":       "A helper for expressions.",
		"pipeline": "The order of the phases.",
		"operator": "A physical operator, for rules to build and models to price. After =, the tree that it means.",
		"split":    "How an aggregate is computed in two stages.",
		"rule":     "A pattern, clauses, and a replacement.",
		"policy":   "A query that takes the place of a table, wherever a statement uses it.",
		"lint":     "A pattern, clauses, and a message to report at each match.",
		"model":    "What operators cost, and how many rows they give.",
	}
	// innerKeywords are by the kind of declaration that they stand in.
	innerKeywords = map[string]map[string]string{
		"rule": withClauses(map[string]string{
			"law":     "Says that the rule states a law, which the search then applies wholesale.",
			"example": "Shows the rule at work: `BEFORE` => `AFTER`.",
		}),
		"policy": withClauses(map[string]string{}),
		"lint":   withClauses(map[string]string{"at": "After the message, the scalar or the relation that the finding points at."}),
		"pipeline": {
			"rewrite": "These phases run together until no rule fires.",
			"search":  "These phases add alternatives; the last chooses physical operators.",
		},
		"operator": {
			"implements": "The logical operator that says what it computes.",
			"keeps":      "The output is in this input's order.",
			"probes":     "This stored input is reached through indexes.",
			"fetches":    "The right input's site is asked for each left row.",
		},
		"split": {
			"partial": "The aggregates of each part.",
			"final":   "The result, from the partial ones.",
		},
		"model": {
			"extends":     "The model that gives whatever this one does not say.",
			"param":       "A number that --set overrides.",
			"let":         "A shorthand for formulas.",
			"unit":        "What costs are counted in.",
			"cost":        "The cost of an operator, without its inputs.",
			"startup":     "The cost to an operator's first row, with its inputs.",
			"share":       "The share of its input's rows that a limit reads.",
			"rows":        "A logical operator's output rows.",
			"width":       "The bytes of an output row.",
			"messages":    "How many messages a shipment takes.",
			"selectivity": "The share of rows that pass a condition.",
			"estimate":    "What is assumed where the catalog is silent.",
			"minimize":    "A weighted sum of total, response, messages and bytes.",
		},
	}
	laws = map[string]string{
		"commutative": "a ∘ b = b ∘ a",
		"associative": "(a ∘ b) ∘ c = a ∘ (b ∘ c)",
		"exchange":    "(a ∘ b) • c = (a • c) ∘ b",
		"projective":  "Columns that nothing above reads may be dropped from the inputs.",
	}
	objectives = map[string]string{
		"total":    "The costs of all operators.",
		"response": "The costs along the longest path.",
		"messages": "The messages of all shipments.",
		"bytes":    "The bytes of all shipments.",
	}
	builtinDocs = map[string]string{
		"all":    "all(xs, test): every item passes. # is the item.",
		"any":    "any(xs, test): some item passes. # is the item.",
		"none":   "none(xs, test): no item passes. # is the item.",
		"count":  "count(xs, test): how many items pass. # is the item.",
		"filter": "filter(xs, test): the items that pass. # is the item.",
		"map":    "map(xs, value): a value for each item. # is the item.",
		"sum":    "sum(xs, number): the total over the items. # is the item.",
		"len":    "len(xs): how many items there are.",
		"concat": "concat(xs, ys, …): the items of all, in order.",
		"min":    "min(a, b, …): the least.",
		"max":    "max(a, b, …): the greatest.",
	}
	// variableDocs explain the variables of formulas, a dotted one part by part.
	variableDocs = map[string]string{
		"input": "All inputs together.", "left": "The left input.", "right": "The right input.",
		"stored": "What is stored.", "site": "The operator's site.", "link": "The link that is crossed.",
		"sender": "The site that sends.", "name": "Its name in the catalog.",
		"cost": "What all its rows cost.", "startup": "What its first row costs.",
		"index": "The index that is probed.", "second_index": "The second index that is probed.",
		"col": "The column that the condition reads.", "other": "The condition's second column.",

		"rows": "How many rows.", "width": "The bytes of a row.", "bytes": "Rows times width.",
		"messages": "How many messages the operator sends.", "selectivity": "The share of rows that pass.",
		"latency": "Seconds a message.", "bandwidth": "Bytes a second.", "speed": "Its speed; 1 if not stated.",
		"groups": "How many groups, or different rows.", "distinct": "How many different values.",
		"nulls": "The share of NULLs.", "clustered": "Whether the rows are in the index's order.",
		"correlation":      "How nearly the rows are in the index's order, from 0 to 1.",
		"equi_selectivity": "The share of pairs that pass the equalities between the inputs.",
	}
)

func withClauses(keywords map[string]string) map[string]string {
	keywords["if"] = "Goes on only if the expression is true."
	keywords["let"] = "Names a value."
	keywords["with"] = "Names a tree."
	keywords["for"] = "Takes each item of a list."
	keywords["beside"] = "Goes through a second list in step."
	keywords["in"] = "Comes before a rule's phases or a loop's list. In an expression, tests for membership."
	return keywords
}
