package batch

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Guard calls f, and turns a panic into an error.
func Guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in %s: %v; this is a bug in Planwright", panicSite(), cause)
		}
	}()
	return f()
}

// panicSite names the function and line that panicked, which is what a bug report needs of the stack.
func panicSite() string {
	const framesOfRecovery = 3
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(framesOfRecovery, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasSuffix(frame.Function, ".Recover") {
			return fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line)
		}
	}
}
