package sqlgen

import "github.com/planwright/planwright/dsl/sqlgen/internal/dialect"

// File gives what the dialect's file states.
func (d Dialect) File() *dialect.Dialect { return d.file() }

// Mistakes gives those in the dialect's right sides.
func (d Dialect) Mistakes() error { return d.file().Compile().Err() }
