package sqlitefn

import "errors"

type (
	callContext struct{}
	aggregate   interface{ Final(*callContext) }
)

// Register fails, since SQLite does not compile to WebAssembly.
func Register() error { return errors.New("there is no SQLite in WebAssembly") }
