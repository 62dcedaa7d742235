package sqlgen_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// samples has a type on each line, and its values after it. Each type also has NULL.
const samples = `boolean¦true¦false
smallint¦0¦1¦-1¦2¦7¦-7¦100¦32767¦-32768
integer¦0¦1¦-1¦2¦3¦-2¦12¦-7¦233¦1995¦2147483647¦-2147483648
bigint¦0¦1¦-1¦2¦7¦-7¦4294967296¦9007199254740993¦9223372036854775807¦-9223372036854775808
numeric¦0¦1¦-1¦0.5¦2.5¦-2.5¦3.50¦0.0000001¦1234.5678¦-7.125¦12345678901234567890.123¦NaN
numeric(8,2)¦0¦1¦-1¦0.5¦2.5¦-2.5¦0.01¦10.05¦999999.99¦-999999.99
real¦0¦1¦-1¦0.1¦0.5¦2.5¦-2.5¦16777216¦1e-30¦3e38¦Infinity
double precision¦0¦1¦-1¦0.1¦0.5¦2.5¦-3.5¦1000¦1e15¦1e-300¦1e300¦-Infinity
text¦¦a¦A¦a ¦ b c¦abcabc¦É½ß𝄞é¦a%¦_b%¦a\b'c¦^a.*c$¦-12
varchar(5)¦¦a¦A¦a ¦abcab¦éÉ¦7
char(5)¦¦a¦A¦ b¦abcab¦éÉ¦a%¦7
date¦2020-01-31¦2020-02-29¦1999-12-31¦2000-01-01¦2021-01-03¦1969-07-20¦1582-10-10¦0001-01-01¦9999-12-31¦infinity¦-infinity
timestamp¦2020-01-31¦2020-02-29 10:11:12.5¦1999-12-31 23:59:59.999999¦2021-03-28 02:30¦1969-07-20 20:17:40.25¦0001-01-01¦9999-12-31 23:59:59¦infinity
timestamptz¦2020-01-31 00:00+00¦2020-02-29 23:30:00.5-05:30¦2020-02-29 10:11:12+00¦2021-10-31 00:30+00¦1969-07-20 20:17:40.25+00¦infinity
time¦00:00¦09:00¦09:00:00.5¦12:34:56.789012¦23:59:59.999999
interval¦0¦1 day¦-2 days¦1 mon¦25 hours¦0.5 seconds¦-1 year -2 mons¦1 mon -1 day 01:02:03.25¦400 days -00:00:01¦1000 years
uuid¦00000000-0000-0000-0000-000000000000¦a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11¦ffffffff-ffff-ffff-ffff-ffffffffffff
jsonb¦null¦7¦"é"¦[]¦[1, "a", null]¦{"A": {"b": [true]}, "a": 1.50}¦{"a": null}
bytea¦\x¦\x00¦\x61¦\x41¦\x6100¦\xff00c3¦\xc3a9`

// The table of samples has side² rows, and for each type some columns, any two of which hold every pair of its values.
const (
	side          = 13 // a prime, and more than the values of any type
	columnsOfType = 7
	groups        = 41
)

type sampleTable struct {
	source  *algebra.Source
	stored  site.Table
	rows    [][]algebra.Datum
	types   []algebra.Type
	columns map[algebra.Type][]*algebra.Column
	results map[algebra.Type]*algebra.Column
	fresh   algebra.Columns
	spelt   map[algebra.Type]*algebra.Column // the texts of a type's values
}

func (s *sampleTable) id() *algebra.Column    { return s.source.Columns[0] }
func (s *sampleTable) group() *algebra.Column { return s.source.Columns[1] }

// newSampleTable leaves out the values that a dialect has no way to write.
func newSampleTable(t *testing.T, d sqlgen.Dialect) *sampleTable {
	t.Helper()
	s := &sampleTable{
		rows: make([][]algebra.Datum, side*side), columns: map[algebra.Type][]*algebra.Column{}, spelt: map[algebra.Type]*algebra.Column{},
		source: &algebra.Source{Table: &algebra.Table{Name: "samples"}}, stored: site.Table{Name: []string{"samples"}},
	}
	s.results = map[algebra.Type]*algebra.Column{}
	add := func(typ algebra.Type, value func(row int) algebra.Datum) *algebra.Column {
		c := s.fresh.New("", fmt.Sprint("c", len(s.stored.Columns)), typ)
		s.source.Columns, s.source.Table.Columns = append(s.source.Columns, c), append(s.source.Table.Columns, c)
		s.stored.Columns = append(s.stored.Columns, site.Column{Name: c.Name, Type: typ})
		for row := range s.rows {
			s.rows[row] = append(s.rows[row], value(row))
		}
		return c
	}
	add(algebra.Integer, func(row int) algebra.Datum { return algebra.Int(int64(row)).Value })
	add(algebra.Integer, func(row int) algebra.Datum { return algebra.Int(int64(row * row * row % 167 % groups)).Value })
	for line := range strings.SplitSeq(samples, "\n") {
		fields := strings.Split(line, "¦")
		typ, err := sql.ParseType(fields[0])
		must(t, err)
		values := []algebra.Datum{{Null: true}}
		for _, text := range fields[1:] {
			value, err := algebra.ParseDatum(typ, text)
			must(t, err)
			if row := constantRow(algebra.NewConst(typ, value)); (sqlgen.Options{Dialect: d}).Check(row) == nil {
				values = append(values, value)
			}
		}
		s.types = append(s.types, typ)
		for k := range columnsOfType {
			s.columns[typ] = append(s.columns[typ], add(typ, func(row int) algebra.Datum { return values[(row+k*(row/side))%side%len(values)] }))
		}
		s.spelt[typ] = add(algebra.Text, func(row int) algebra.Datum {
			value := values[row%side%len(values)]
			return algebra.Datum{Null: value.Null, Text: value.Text}
		})
	}
	return s
}

func constantRow(x *algebra.Scalar) *algebra.Rel {
	c := new(algebra.Columns).New("", "c", x.Type)
	return algebra.New(algebra.Values, algebra.Subs{{c.Ref()}, {algebra.NewScalar(algebra.Tuple, x)}})
}

func (s *sampleTable) load(t *testing.T, conn site.Conn) {
	t.Helper()
	must(t, conn.Exec(t.Context(), s.stored.Definition(conn.Dialect())))
	must(t, conn.Copy(t.Context(), s.stored, func(emit site.Emit) error {
		for _, row := range s.rows {
			if err := emit(slices.Clone(row)); err != nil {
				return err
			}
		}
		return nil
	}))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
