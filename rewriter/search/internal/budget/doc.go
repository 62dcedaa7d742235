// Package budget keeps track of what a search had to leave out. Work is counted, not timed, so that results repeat;
// only the caller's context brings in the clock.
package budget
