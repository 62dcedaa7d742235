package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// maxRows bounds a result. A larger one takes long, and shows nothing that a smaller would not.
const maxRows = 500

// maxHeight bounds a table that is made tall for a limit to have something to cut.
const maxHeight = 1100

var errTooLarge = errors.New("the result is too large")

// session is what a search needs of a [site.Conn].
type session interface {
	Dialect() sqlgen.Dialect
	Exec(ctx context.Context, sql string) error
	Query(ctx context.Context, sql string, types []algebra.Type, emit site.Emit) error
	Close() error
}

func openSession(ctx context.Context, dsn string) (session, error) {
	if dsn == "" {
		return openEmbedded()
	}
	return site.Open(ctx, dsn, site.Read)
}

// database is a session whose temporary tables hold the rows of one filling at a time. A fragment is a view of its table.
type database struct {
	conn   session
	schema *schema
	// made has the outcome of making each table so far.
	made map[*algebra.Table]error
	held filling
}

func openDatabase(ctx context.Context, dsn string, s *schema) (*database, error) {
	conn, err := openSession(ctx, dsn)
	if err != nil {
		return nil, err
	}
	if setting, stated := conn.Dialect().Statement("small_queries"); stated {
		if err := conn.Exec(ctx, setting); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return &database{conn, s, map[*algebra.Table]error{}, filling{}}, nil
}

// create makes those of some tables that are not there yet. It fails if the database lacks a type of theirs.
func (db *database) create(ctx context.Context, needed tableSet) error {
	for _, t := range db.schema.tables {
		if _, tried := db.made[t]; needed[t] && !tried {
			statements := []string{db.schema.tableDefinition(t, db.conn.Dialect())}
			db.made[t] = nil
			for _, f := range t.Fragments {
				if f.Follows != nil {
					db.made[t] = cmp.Or(db.made[t], db.create(ctx, tableSet{f.Follows.Parent.Table: true}))
				}
				if !isWhole(f) {
					statements = append(statements, db.schema.viewDefinition(f, db.conn.Dialect()))
				}
			}
			db.made[t] = cmp.Or(db.made[t], db.conn.Exec(ctx, strings.Join(statements, ";")))
		}
		if needed[t] && db.made[t] != nil {
			return fmt.Errorf("the table %s cannot be made: %w", t.Name, db.made[t])
		}
	}
	return nil
}

// fill makes the tables that some trials read hold their rows of a filling.
func (db *database) fill(ctx context.Context, f filling, trials ...*trial) error {
	// Until a temporary table is there, its name may be a real table's.
	needed := tablesOf(trials)
	if err := db.create(ctx, needed); err != nil {
		return err
	}
	var statements []string
	for _, t := range db.schema.tables {
		if held, known := db.held[t]; !needed[t] || known && slices.EqualFunc(f[t], held, slices.Equal) {
			continue
		}
		db.held[t] = f[t]
		if statements = append(statements, "DELETE FROM "+db.schema.nameOf(t, db.conn.Dialect())); len(f[t]) > 0 {
			statements = append(statements, db.schema.insertion(t, f[t], db.conn.Dialect()))
		}
	}
	if statements == nil {
		return nil
	}
	err := db.conn.Exec(ctx, strings.Join(statements, ";"))
	if err != nil {
		clear(db.held)
	}
	return err
}

func tablesOf(trials []*trial) tableSet {
	needed := tableSet{}
	for _, t := range trials {
		maps.Copy(needed, t.reads)
	}
	return needed
}

// holds reports whether a condition that reads no column is true. What cannot be folded, the database is asked.
func (db *database) holds(ctx context.Context, x *algebra.Scalar) bool {
	if x = logic.FoldAll(algebra.Locale{}, x); x.Op == algebra.Const {
		return x.IsTrue()
	}
	oneRow := algebra.New(algebra.Values, algebra.Subs{nil, {algebra.NewScalar(algebra.Tuple)}})
	text, err := sqlgen.Options{Dialect: db.conn.Dialect(), Compact: true}.Print(algebra.New(algebra.Select, algebra.Subs{{x}}, oneRow), nil)
	if err != nil {
		return false
	}
	rows, err := db.query(ctx, text, nil)
	return err == nil && len(rows) > 0
}

func (db *database) query(ctx context.Context, sql string, types []algebra.Type) (rows []row, err error) {
	count, most := 0, maxRows
	for _, held := range db.held {
		most = max(most, 2*len(held))
	}
	err = db.conn.Query(ctx, sql, types, func(r row) error {
		// Stopping early would cost a server's session.
		if count++; count <= most {
			rows = append(rows, slices.Clone(r))
		} else if _, isEmbedded := db.conn.(*embedded); isEmbedded {
			return errTooLarge
		}
		return nil
	})
	if count > most {
		return nil, errTooLarge
	}
	return rows, err
}

func (s *schema) nameOf(t *algebra.Table, d sqlgen.Dialect) string {
	return d.QuoteName(s.temporary[t].Name)
}

func (s *schema) tableDefinition(t *algebra.Table, d sqlgen.Dialect) string {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		if columns[i] = d.QuoteName(c.Name) + " " + d.TypeName(c.Type); t.NotNull.Has(c) {
			columns[i] += " NOT NULL"
		}
	}
	text, _ := d.Statement("create_temporary_table", s.nameOf(t, d)+" ", strings.Join(columns, ", "))
	return text
}

func (s *schema) viewDefinition(f *algebra.Fragment, d sqlgen.Dialect) string {
	columns := &algebra.Columns{}
	source := algebra.NewSource(columns, f.Table, f.Table.Name)
	rows := algebra.New(algebra.Select, algebra.Subs{source.Bind(f.Where)}, s.inTemporaryTables(algebra.NewGlobal(source)))
	if derived := f.Follows; derived != nil {
		parent := algebra.NewSource(columns, derived.Parent.Table, derived.Parent.Name)
		var on algebra.List
		for i, c := range source.Refs(derived.Columns) {
			on = append(on, algebra.NewScalar(algebra.Eq, c, parent.Columns[derived.ParentColumns[i]].Ref()))
		}
		rows = algebra.New(algebra.SemiJoin, algebra.Subs{on}, rows, s.inTemporaryTables(algebra.NewScan(parent, derived.Parent)))
	}
	var outputs []algebra.Output
	for _, c := range source.Refs(f.Columns) {
		outputs = append(outputs, algebra.Output{Name: c.Column.Name, Column: c.Column})
	}
	query, _ := sqlgen.Options{Dialect: d, Compact: true, CollateC: true}.Print(rows, outputs) // with no query, the database refuses the view
	return "CREATE TEMP VIEW " + d.QuoteName(s.views[f].Name) + " AS " + query
}

func (s *schema) insertion(t *algebra.Table, rows []row, d sqlgen.Dialect) string {
	tuples := make([]string, len(rows))
	for i, r := range rows {
		tuples[i] = "(" + strings.Join(cells(algebra.Refs(t.Columns), r, d), ", ") + ")"
	}
	return "INSERT INTO " + s.nameOf(t, d) + " VALUES " + strings.Join(tuples, ", ")
}

// cells spells a row's values as SQL does.
func cells(columns algebra.List, r row, d sqlgen.Dialect) []string {
	texts := make([]string, len(r))
	for i, value := range r {
		texts[i] = value.Text
		switch kind := columns[i].Type.Kind; {
		case value.Null:
			texts[i] = "NULL"
		case kind > algebra.KindFloat, kind == algebra.KindNumeric && !isNative(d): // another may read 1.00 as a float
			texts[i] = d.Literal(value.Text)
		case kind == algebra.KindFloat && columns[i].Type.Size == 4 && !isNative(d): // and may keep it in eight bytes
			texts[i], _ = sqlgen.Options{Dialect: d}.Scalar(algebra.NewConst(columns[i].Type, value)) // with no text, the database refuses the row
		}
	}
	return texts
}

// isNative reports whether a database computes as PostgreSQL does, with no help.
func isNative(d sqlgen.Dialect) bool { return d.Has("postgresql_functions") }
