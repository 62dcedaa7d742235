package verify

// Rough gives options that do not shrink counterexamples, which takes longer than finding them.
func Rough(trials int) Options { return Options{Trials: trials, rough: true} }

// Brief gives options with which a rule passes after one round, for tests of hundreds of rules.
func Brief() Options { return Options{Trials: roundSize, enough: roundSize} }
