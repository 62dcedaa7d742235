package costfns

import "math"

// What a model says of how much a search is to try.

// Exploration gives what a phase of the search is taken to cost for each expression that it starts from, in the model's unit.
func (e *Estimator) Exploration() float64 { return e.estimate("exploration") }

// SharingTrials gives how many trials a search may spend on finding what to share.
func (e *Estimator) SharingTrials() int { return int(min(e.estimate("sharing_trials"), math.MaxInt16)) }

// AttemptSuccess gives how often a guess at the rows that a limit needs is taken to be enough.
func (e *Estimator) AttemptSuccess() float64 { return e.estimate("attempt_success") }

// LeastSaving gives the share of a plan's cost that has to be at stake for a search to choose again.
func (e *Estimator) LeastSaving() float64 { return e.estimate("least_saving") }

// SharingSlack gives how many times the best plan's cost a plan that shares nothing may have, and still suggest trials.
func (e *Estimator) SharingSlack() float64 { return e.estimate("sharing_slack") }

// SharingPromises reports whether more kinds of trial are called for. It is given the shares of a plan's cost that trials have
// saved, and that fewer rows in the same messages could save.
func (e *Estimator) SharingPromises(saved, avoidable float64) bool {
	return e.estimate("sharing_promise", saved, avoidable) > 1
}
