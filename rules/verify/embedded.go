package verify

import (
	"context"
	"database/sql"
	"errors"
	"regexp"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/sqlitefn"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// maxPrepared has room for the queries of a round.
const maxPrepared = 8 * roundSize

// embedded is a private SQLite database. Unlike a site, it keeps its queries prepared: each runs on several fillings,
// and compiling it costs four times as much as a run. They are too short to be worth interrupting.
type embedded struct {
	db       *sql.DB
	prepared map[string]*sql.Stmt
}

func openEmbedded() (*embedded, error) {
	if err := sqlitefn.Register(); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	return &embedded{db, map[string]*sql.Stmt{}}, nil
}

func (e *embedded) Dialect() sqlgen.Dialect { return sqlgen.SQLite }

func (e *embedded) Close() error { return e.db.Close() }

func (e *embedded) Exec(ctx context.Context, text string) error {
	_, err := e.db.ExecContext(context.WithoutCancel(ctx), text)
	return err
}

func (e *embedded) prepare(ctx context.Context, text string) (statement *sql.Stmt, err error) {
	if statement = e.prepared[text]; statement != nil {
		return statement, nil
	}
	if len(e.prepared) == maxPrepared {
		for _, old := range e.prepared {
			err = errors.Join(err, old.Close())
		}
		if clear(e.prepared); err != nil {
			return nil, err
		}
	}
	if statement, err = e.db.PrepareContext(ctx, text); err == nil {
		e.prepared[text] = statement
	}
	return statement, err
}

var errorCodes = regexp.MustCompile(`^SQL logic error: | \(\d+\)$`)

func (e *embedded) Query(ctx context.Context, text string, types []algebra.Type, emit site.Emit) error {
	err := e.query(context.WithoutCancel(ctx), text, types, emit)
	if err != nil && errorCodes.MatchString(err.Error()) {
		return errors.New(errorCodes.ReplaceAllString(err.Error(), ""))
	}
	return err
}

func (e *embedded) query(ctx context.Context, text string, types []algebra.Type, emit site.Emit) error {
	statement, err := e.prepare(ctx, text)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(ctx)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets, r := make([]any, len(names)), make([]any, len(names)), make(row, len(types))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, t := range types {
			if r[i], err = sqlitefn.Datum(t, values[i]); err != nil {
				return err
			}
		}
		if err := emit(r); err != nil {
			return err
		}
	}
	return rows.Err()
}
