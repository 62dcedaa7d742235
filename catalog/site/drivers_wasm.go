package site

import (
	"context"
	"errors"
)

// A browser has neither sockets nor SQLite. The drivers keep their types there, by which a DSN tells its dialect.
type (
	postgresDriver struct{ absentDriver }
	mysqlDriver    struct{ absentDriver }
	sqliteDriver   struct{ absentDriver }
)

type absentDriver struct{}

func (absentDriver) Open(context.Context, string, Mode) (Conn, error) {
	return nil, errors.New("no database can be opened from WebAssembly")
}
