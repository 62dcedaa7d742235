// Package explore fires the rules of the search's phases on the memo, each phase until no rule adds anything.
//
// Every rule is treated alike, whoever wrote it. What limits one is the bound that it states, `within 6 tables`, and the
// budget of a phase, which is reported when it runs out.
package explore
