package sqlgen_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// conformance calls whatever a dialect states, on the samples, at a database and at PostgreSQL.
// PLANWRIGHT_CALLS is a regular expression that picks some of the calls.
type conformance struct {
	conn site.Conn // with an empty database
	// digits is how many of a numeric's have to agree; 0 is all of them, and its scale too.
	digits int
	// places, unless it is 0, is how many places of a numeric have to agree if it has fewer digits than that.
	places int
	// brief leaves out most literals and most of PostgreSQL's errors, for a database that takes long over a statement.
	brief bool
	// fails matches the errors that the database may give where PostgreSQL has a value, as "call: error".
	fails string
	// goesOn matches PostgreSQL's errors in whose place the database may give a value, in the same form.
	goesOn string
	// differs matches the calls, with their values, that may give another value. The manual has to list each.
	differs string

	t     *testing.T
	judge site.Conn
	table *sampleTable
	calls int
}

func TestSQLiteConforms(t *testing.T) {
	conn, err := site.Open(t.Context(), "", site.Write)
	must(t, err)
	defer conn.Close()
	(&conformance{conn: conn, goesOn: `out of range|overflow|underflow`, differs: roundedByPostgreSQL, fails: strings.Join([]string{
		`NaN|nfinity`,
		`(0001|9999)-|no year 0|keep its order|interval out of range`,
		`2147483647|2147483648|^(round|trunc).*1995|(pow|exp|\^).*overflows`,
		`regular expression|template|to the letter|time zone|formats only`,
		`^ntile.*NULL`,
	}, "|")}).run(t)
}

// roundedByPostgreSQL matches the calls that lose digits there. Before version 16, it puts a value near the far bound into
// the bucket beyond it; and it fits a line to values of very unlike sizes in floats.
const roundedByPostgreSQL = `^width_bucket.*12345678901234567890|^regr_intercept.*e[+-]`

func (c *conformance) run(t *testing.T) {
	judge, err := site.Open(t.Context(), pgtest.Start(t).Database(t), site.Write)
	must(t, err)
	defer judge.Close()
	must(t, judge.Exec(t.Context(), "SET statement_timeout = 300; SET TIME ZONE 'UTC'")) // repeat('', 2147483647) takes seconds
	c.t, c.judge, c.table = t, judge, newSampleTable(t, c.conn.Dialect())
	c.table.load(t, judge)
	c.table.load(t, c.conn)
	picked, stated := regexp.MustCompile(os.Getenv("PLANWRIGHT_CALLS")), 0
	for _, x := range c.table.calls(c.conn.Dialect().File()) {
		forms, before := []*algebra.Scalar{x}, c.calls
		if x.Op == algebra.Agg {
			forms = c.table.forms(x)
		}
		for _, form := range forms {
			if picked.MatchString(c.table.show(form, -1)) {
				c.try(form)
			}
		}
		if c.calls > before {
			stated++
		}
	}
	if t.Logf("%d overloads and casts, in %d calls", stated, c.calls); stated == 0 {
		t.Error("nothing was called")
	}
}

// outcome is the values of a row or a group, or the error.
type outcome struct {
	values []algebra.Datum
	err    error
}

// try makes a call on columns, then with each argument in turn as a literal, and then with all of them so.
func (c *conformance) try(x *algebra.Scalar) {
	units := c.table.units(x)
	var want map[int]outcome
	complaints, failed := map[string]string{}, map[int]bool{}
	attempt := func(y *algebra.Scalar, units []int) {
		if _, err := c.table.query(c.conn.Dialect(), y, units[:1]); err != nil {
			return
		}
		if want == nil {
			want = c.ask(c.judge, x, c.table.units(x), false)
		}
		valued := slices.DeleteFunc(slices.Clone(units), func(unit int) bool { return want[unit].err != nil })
		if y != x { // an error on columns has been judged, and would only be found again by halves
			valued = slices.DeleteFunc(valued, func(unit int) bool { return failed[unit] })
		}
		got := c.ask(c.conn, y, valued, false)
		if y == x || len(units) == 1 {
			failing := slices.DeleteFunc(slices.Clone(units), func(unit int) bool {
				// A database that does not stop at a text of gigabytes would fill the memory.
				return want[unit].err == nil || excuses(`too large|timeout|memory`, want[unit].err.Error())
			})
			if c.brief {
				failing = failing[:min(len(failing), 2)]
			}
			maps.Copy(got, c.ask(c.conn, y, failing, true))
		}
		for _, unit := range slices.Sorted(maps.Keys(got)) {
			c.calls++
			failed[unit] = failed[unit] || got[unit].err != nil
			if kind, complaint := c.judgement(y, unit, want[unit], got[unit]); kind != "" && strings.Count(complaints[kind], "\n") < 3 {
				complaints[kind] += "\n" + complaint
			}
		}
	}
	attempt(x, units)
	if !x.Contains(algebra.Agg) && len(x.Args) <= 4 {
		for id := range x.Reads().IDs() {
			rowsWith := map[algebra.Datum][]int{}
			for _, row := range units {
				rowsWith[c.table.rows[row][id]] = append(rowsWith[c.table.rows[row][id]], row)
			}
			for i, rows := range slices.SortedFunc(maps.Values(rowsWith), slices.Compare) {
				if !c.brief || i == 4 || i == 2 || i == 7 {
					attempt(c.table.withLiterals(x, rows[0], id), rows)
				}
			}
		}
		for row := 0; !c.brief && x.Reads().Len() > 1 && row < len(units); row += side + 1 {
			attempt(c.table.withLiterals(x, units[row], -1), units[row:row+1])
		}
	}
	for kind, cases := range complaints {
		c.t.Errorf("%s %s:%s", c.table.show(x, -1), kind, cases)
	}
}

// ask halves the rows or groups until each error has its own.
func (c *conformance) ask(conn site.Conn, x *algebra.Scalar, units []int, singly bool) map[int]outcome {
	found := map[int]outcome{}
	if len(units) == 0 {
		return found
	}
	if !singly || len(units) == 1 {
		text, err := c.table.query(conn.Dialect(), x, units)
		must(c.t, err)
		types := []algebra.Type{algebra.Integer, x.Type}
		if conn == c.judge {
			types[1] = algebra.Text // a value that we cannot read would end its session
		}
		err = conn.Query(c.t.Context(), text, types, func(row []algebra.Datum) error {
			unit := int(row[0].Number)
			o := found[unit]
			if conn == c.judge && !row[1].Null && x.Type.Kind != algebra.KindText {
				value, err := algebra.ParseDatum(x.Type, row[1].Text)
				row[1], o.err = value, errors.Join(o.err, err)
			}
			o.values = append(o.values, row[1])
			found[unit] = o
			return nil
		})
		if err == nil {
			return found
		} else if len(units) == 1 {
			return map[int]outcome{units[0]: {err: err}}
		}
	}
	found = c.ask(conn, x, units[:len(units)/2], singly)
	maps.Copy(found, c.ask(conn, x, units[len(units)/2:], singly))
	return found
}

var compiled = map[string]*regexp.Regexp{}

func excuses(pattern, text string) bool {
	if compiled[pattern] == nil {
		compiled[pattern] = regexp.MustCompile(pattern)
	}
	return pattern != "" && compiled[pattern].MatchString(text)
}

func (c *conformance) judgement(x *algebra.Scalar, unit int, want, got outcome) (kind, complaint string) {
	if want.err != nil && got.err != nil ||
		want.err == nil && got.err == nil && slices.EqualFunc(want.values, got.values, func(a, b algebra.Datum) bool { return c.same(x.Type, a, b) }) {
		return "", ""
	}
	call := c.table.show(x, unit)
	switch {
	case want.err != nil && !excuses(`timeout|cannot cast|does not exist`, want.err.Error()) && !excuses(c.goesOn, call+": "+want.err.Error()):
		return "does not fail", fmt.Sprintf("%s is %s: %v", call, spell(got.values), want.err)
	case got.err != nil && !excuses(c.fails, call+": "+got.err.Error()):
		return "fails", fmt.Sprintf("%s: %v", call, got.err)
	case want.err == nil && got.err == nil && !excuses(c.differs, call):
		return "is wrong", fmt.Sprintf("%s is %s, not %s", call, spell(got.values), spell(want.values))
	}
	return "", ""
}

func (c *conformance) same(t algebra.Type, a, b algebra.Datum) bool {
	digits := c.digits
	_, fraction, _ := strings.Cut(a.Text, ".")
	switch {
	case a.Null || b.Null || a.Text == b.Text:
		return a.Null == b.Null
	case t.Kind == algebra.KindFloat: // libraries differ in the last digits
		digits = int(t.Size) * 3 / 2
	case t.Kind != algebra.KindNumeric || digits == 0:
		return false
	case len(a.Text) >= 9 && math.Abs(a.Number-b.Number) < math.Pow10(-len(fraction)):
		return true // a is PostgreSQL's, which may be the one with fewer digits
	case c.places > 0 && math.Abs(a.Number-b.Number) <= math.Pow10(-c.places):
		return true
	}
	return a.Number == b.Number || math.Abs(a.Number-b.Number) <= math.Pow10(-digits)*min(math.Abs(a.Number), math.Abs(b.Number))
}

func spell(values []algebra.Datum) string {
	texts := make([]string, len(values))
	for i, value := range values {
		if texts[i] = fmt.Sprintf("%.60q", value.Text); value.Null {
			texts[i] = "NULL"
		}
	}
	return strings.Join(texts, " ")
}

// units lists the groups for an aggregate, and for any other call the rows that differ in its columns.
func (s *sampleTable) units(x *algebra.Scalar) (units []int) {
	met := map[string]bool{}
	for id, row := range s.rows {
		unit, key := id, ""
		for column := range x.Reads().IDs() {
			key += spell(row[column : column+1])
		}
		if x.Contains(algebra.Agg) {
			unit, key = int(row[1].Number), row[1].Text
		}
		if !met[key] {
			met[key], units = true, append(units, unit)
		}
	}
	return units
}

// withLiterals writes a row's value in the place of one column, or with -1 of all.
func (s *sampleTable) withLiterals(x *algebra.Scalar, row, column int) *algebra.Scalar {
	return x.Substitute(func(c *algebra.Column) *algebra.Scalar {
		if column >= 0 && c.ID != column {
			return nil
		}
		return algebra.NewConst(c.Type, s.rows[row][c.ID])
	})
}

func (s *sampleTable) query(d sqlgen.Dialect, x *algebra.Scalar, units []int) (string, error) {
	if s.results[x.Type] == nil {
		s.results[x.Type] = s.fresh.New("", "result", x.Type)
	}
	unit, result := s.id(), s.results[x.Type]
	if x.Contains(algebra.Agg) {
		unit = s.group()
	}
	among := algebra.List{unit.Ref()}
	for _, n := range units {
		among = append(among, algebra.Int(int64(n)))
	}
	r := algebra.New(algebra.Select, algebra.Subs{{algebra.NewScalar(algebra.In, among...)}}, algebra.NewGlobal(s.source))
	switch item := algebra.Define(result, x); {
	case x.Op == algebra.Over:
		r = algebra.New(algebra.Sort, algebra.Subs{{algebra.NewSortKey(s.id().Ref(), 0)}}, algebra.New(algebra.Window, algebra.Subs{{item}}, r))
	case x.Contains(algebra.Agg):
		r = algebra.New(algebra.Aggregate, algebra.Subs{{unit.Ref()}, {item}}, r)
	default:
		r = algebra.New(algebra.Project, algebra.Subs{{unit.Ref(), item}}, r)
	}
	return sqlgen.Options{Dialect: d, Compact: true}.Print(r, []algebra.Output{{Column: unit}, {Column: result}})
}

// show writes a call with the type of each column, and with its values in a row or a group unless that is -1.
func (s *sampleTable) show(x *algebra.Scalar, unit int) string {
	return sqlgen.Expression(x, func(c *algebra.Column) string {
		var values []algebra.Datum
		for id, row := range s.rows {
			if aggregates := x.Contains(algebra.Agg); unit >= 0 && (!aggregates && id == unit || aggregates && row[1].Text == strconv.Itoa(unit)) {
				values = append(values, row[c.ID])
			}
		}
		switch {
		case c == s.id() || c == s.group():
			return c.Name
		case unit < 0:
			return c.Type.String()
		}
		return c.Type.String() + " " + spell(values)
	})
}
