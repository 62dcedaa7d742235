package formula

import "github.com/planwright/planwright/dsl/diag"

// The language has no recursion, but loops nest and lists can be doubled, so a short text could ask for any work.
const (
	// maxSteps is for one loop with all that runs inside it. A turn is a step.
	maxSteps = 50_000_000
	// maxItems is for a list that is put together from others.
	maxItems = 1_000_000
	// itemsPerStep is how many items are copied for the price of a turn.
	itemsPerStep = 8
	// stepsPerPoll is how often [Env.Poll] is called.
	stepsPerPoll = 1 << 10
)

// Blame makes an error that points at a place in a file.
type Blame func(format string, args ...any) *diag.Error

// meter counts the work of the outermost loop that is running.
type meter struct {
	loops, steps, nextCheck int
}

// Spend counts steps towards the limit of the loop that is running, if one is.
func (env *Env) Spend(steps int) { env.steps += steps }

func (env *Env) enterLoop() {
	if env.loops++; env.loops == 1 {
		env.steps, env.nextCheck = 0, stepsPerPoll
	}
}

func (env *Env) turn(blame Blame) {
	if env.steps++; env.steps > env.nextCheck {
		env.checkWork(blame)
	}
}

func (env *Env) checkWork(blame Blame) {
	if env.steps > maxSteps {
		env.meter = meter{}
		panic(blame("this loop, with those around it, takes more than the limit of %d steps", maxSteps))
	}
	if env.nextCheck = env.steps + stepsPerPoll; env.Poll != nil {
		env.Poll()
	}
}

// Extend appends items to a list that is being put together, within the limit on its length.
func Extend[L ~[]E, E any](env *Env, blame Blame, list, items L) L {
	if len(list) > 0 && len(list)+len(items) > maxItems {
		panic(blame("this list grows past the limit of %d items", maxItems))
	}
	env.Spend(len(items) / itemsPerStep)
	return append(list, items...)
}
