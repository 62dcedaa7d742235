package verify

// Rough gives options that do not shrink counterexamples, which takes longer than finding them.
func Rough(trials int) Options { return Options{Trials: trials, rough: true} }
