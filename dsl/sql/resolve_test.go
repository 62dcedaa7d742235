package sql_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/internal/signature"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

const ownDeclarations = `CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION pg_trgm; CREATE EXTENSION pgcrypto;
CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN age AS smallint; CREATE TYPE floatrange AS RANGE (subtype = float8);
CREATE FUNCTION own(bigint) RETURNS date LANGUAGE sql AS 'SELECT NULL::date';
CREATE FUNCTION own(text, integer DEFAULT 1) RETURNS mood LANGUAGE sql AS 'SELECT NULL::mood';
CREATE FUNCTION own(anyarray, anyelement, VARIADIC numeric[]) RETURNS anyarray LANGUAGE sql AS 'SELECT $1';
CREATE FUNCTION between_moods(mood, integer) RETURNS age LANGUAGE sql AS 'SELECT NULL::age';
CREATE OPERATOR + (leftarg = mood, rightarg = integer, function = between_moods);`

var columnTypes = strings.Fields(`bool int2 int4 int8 numeric float4 float8 text varchar varchar(5) char(3) name date timestamp timestamptz time
	timetz interval uuid bytea json jsonb inet cidr oid money point box tsvector tsquery varbit int4[] int8[] text[] varchar[] mood[]
	int4range daterange int4multirange floatrange citext hstore mood age`)

// declaring is a schema of one table, with a column of each type.
type declaring struct{ sql.DDL }

func (d declaring) Table(_, _ string) *algebra.Table { return d.Tables[0].Table }
func (declaring) View(_, _ string) *sql.View         { return nil }
func (declaring) Names() []string                    { return nil }
func (d declaring) Declarations() *sql.Declarations  { return d.DDL.Declarations }

// describer has a server say what the types of a statement are.
type describer struct {
	*testing.T
	conn  *pgconn.PgConn
	names map[string]string
}

func (d describer) column(query string) (values []string) {
	results, err := d.conn.Exec(d.Context(), query).ReadAll()
	if err != nil {
		d.Fatal(err)
	}
	for _, row := range results[0].Rows {
		values = append(values, string(row[0]))
	}
	return values
}

// name spells a type, given by a name or a number, as the server does. A domain is its base type.
func (d describer) name(t string) string {
	if d.names[t] == "" {
		d.names[t] = d.column("SELECT regexp_replace($$" + t + "$$::regtype::text, '^age', 'smallint')")[0]
	}
	return d.names[t]
}

// types gives that of the result, then those of the parameters.
func (d describer) types(query string) (string, error) {
	described, err := d.conn.Prepare(d.Context(), "", query, nil)
	if err != nil {
		return "", err
	}
	var names []string
	for _, oid := range slices.Concat([]uint32{described.Fields[0].DataTypeOID}, described.ParamOIDs) {
		names = append(names, d.name(fmt.Sprint(oid)))
	}
	return strings.Join(names, ", "), nil
}

// callable lists the functions and operators of which the server, whatever its version, has the overloads that we have.
func (d describer) callable() (all [][]*signature.Routine) {
	table := signature.NewTable()
	for _, extension := range []string{"citext", "hstore", "pg_trgm", "pgcrypto"} {
		table.AddExtension(extension, "")
	}
	for _, row := range d.column(`SELECT proname || ' ' || sum(1 + 100 * pronargs) FROM pg_proc WHERE proname !~ '^pg_|^xml|^(char|bpchar|json|regclass|age)$' GROUP BY proname
		HAVING bool_and(coalesce(obj_description(oid, 'pg_proc'), '') !~ '^implementation')
		UNION ALL SELECT oprname || ' ' || sum(101 + 100 * (oprleft <> 0)::integer) - 201 * (oprname = '+')::integer FROM pg_operator GROUP BY oprname ORDER BY 1`) {
		name, count, _ := strings.Cut(row, " ")
		overloads := table.Overloads(name)
		size := 0
		for _, r := range overloads {
			size += 1 + 100*len(r.Params)
		}
		if strconv.Itoa(size) == count && !slices.ContainsFunc(overloads, func(r *signature.Routine) bool { return r.Class > signature.Window }) {
			// Names with many overloads are the hard ones.
			all = append(all, slices.Repeat([][]*signature.Routine{overloads}, len(overloads))...)
		}
	}
	return all
}

func randomExpression(dice *rand.Rand, callable [][]*signature.Routine) string {
	params := 0
	argument := func(wanted string) string {
		switch at := slices.Index(columnTypes, wanted); {
		case dice.IntN(8) == 0:
			return "NULL"
		case dice.IntN(7) == 0:
			params++
			return fmt.Sprint("$", params)
		case at >= 0 && dice.IntN(3) > 0:
			return fmt.Sprint("c", at)
		}
		return fmt.Sprint("c", dice.IntN(len(columnTypes)))
	}
	if at := dice.IntN(len(columnTypes) - 2); dice.IntN(5) == 0 {
		forms := []string{"coalesce(%s, %s)", "CASE WHEN c0 THEN %s ELSE %s END", "own(%s) IS NULL OR own(%s) IS NULL", "own(%s, %s)", "own(%s, %s, 1, 2.5)",
			"nullif(%s, %s)", "%s IS DISTINCT FROM %s", "ARRAY[%s, %s]", "%s + %s"}
		return fmt.Sprintf(forms[dice.IntN(len(forms))], argument(columnTypes[at]), argument(columnTypes[at+dice.IntN(3)]))
	}
	overloads := callable[dice.IntN(len(callable))]
	r := overloads[dice.IntN(len(overloads))]
	var args []string
	for _, p := range r.Params {
		args = append(args, argument(p.Type.Name))
	}
	call := fmt.Sprintf(`"%s"(%s)`, r.Name, strings.Join(args, ", "))
	switch {
	case signature.IsOperator(r.Name):
		return strings.Join(slices.Insert(args, len(args)-1, r.Name), " ")
	case r.Class == signature.Window:
		return call + " OVER ()"
	}
	return call
}

// Our types are the server's, we refuse what it refuses, and what we print has the same types again.
func TestResolutionIsPostgreSQLs(t *testing.T) {
	var columns []string
	for i, name := range columnTypes {
		columns = append(columns, fmt.Sprintf("c%d %s", i, name))
	}
	script := ownDeclarations + "CREATE TABLE t (" + strings.Join(columns, ", ") + ")"
	defined, findings := sql.ReadDDL(diag.Source{Text: script})
	dsn := pgtest.Start(t).Database(t)
	pgtest.Exec(t, dsn, script)
	conn, err := pgconn.Connect(t.Context(), dsn)
	if err != nil || findings != nil {
		t.Fatal(err, findings)
	}
	defer conn.Close(t.Context())
	server, dice := describer{t, conn, map[string]string{}}, rand.New(rand.NewPCG(1, 2))
	cases, _ := strconv.Atoi(os.Getenv("PLANWRIGHT_CASES"))
	callable, accepted, faults := server.callable(), 0, 0
	for i := 0; i < max(cases, 10_000) && faults < 40; i++ {
		query := "SELECT " + randomExpression(dice, callable) + " FROM t"
		want, refusal := server.types(query)
		got, printed := "", ""
		q, err := sql.Bind(diag.Source{Text: query}, declaring{defined})
		if err == nil && refusal == nil {
			accepted++
			names := []string{server.name(q.Output[0].Column.Type.String())}
			for _, param := range q.Params {
				names = append(names, server.name(param.String()))
			}
			if got = strings.Join(names, ", "); got == want {
				if printed, err = sqlgen.Query(q, sqlgen.PostgreSQL); err == nil {
					got, err = server.types(printed)
				}
			}
		}
		// Two refusals are left to the server: a parameter of a function that takes anything, and an array of arrays.
		lenient := err == nil && regexp.MustCompile("determine data type of parameter|find array type").MatchString(fmt.Sprint(refusal))
		if (got != want || (err == nil) != (refusal == nil)) && !lenient {
			faults++
			t.Errorf("%s: got %s (%v), want %s (%v) %s", query, got, err, want, refusal, printed)
		}
	}
	t.Logf("both accept %d", accepted)
}
