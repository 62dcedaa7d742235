// Package fit finds the values of a cost model's parameters that best explain measured times.
//
// It knows nothing of plans. A [Problem] has the measurements and a function that prices the same runs under any
// values. [Solve] calls it at a few points to learn how each run's cost grows with each parameter, and whether it
// grows linearly. Those slopes are the design matrix of a non-negative least-squares fit, in which each error counts
// relative to its measurement, so that the slowest run does not decide everything.
//
// A parameter that the runs cannot determine is taken out of the fit, and its [Status] says why. It does not become
// zero: an optimizer does as much as it can of whatever is free.
//
// The fit is judged by cross-validation: each run is predicted by a fit that saw no run of its group.
package fit
