package discover

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// pgStats is a row of PostgreSQL's view of that name.
type pgStats struct {
	Name string
	// Rows are the relation's.
	Rows  float64
	Nulls float64
	Width float64
	// Distinct is a count, or minus a fraction of the rows, or 0 if unknown.
	Distinct  float64
	Common    []string
	Fractions []float64
	// Histogram leaves out the common values.
	Histogram   []string
	Correlation float64
}

func hasPGStats(conn site.Conn) bool { return conn.Dialect().Has("postgresql_functions") }

func regclass(name []string) string {
	return "to_regclass(" + site.Literal(sqlgen.PostgreSQL, sqlgen.PostgreSQL.TableName(name...)) + ")"
}

// readPGStats takes a fragment's figures from its server. It leaves them unstated if the server has none, or has
// them for the table without those that inherit from it.
func readPGStats(ctx context.Context, conn site.Conn, f *algebra.Fragment) error {
	rows, kind := 0.0, byte(0)
	query := "SELECT reltuples::bigint, relkind FROM pg_class WHERE (relkind = 'p' OR NOT relhassubclass) AND oid = " + regclass(f.StoredAs)
	err := conn.Query(ctx, query, []algebra.Type{algebra.Bigint, algebra.Text}, func(row []algebra.Datum) error {
		rows, kind = row[0].Number, row[1].Text[0]
		return nil
	})
	if err == nil && rows > 0 {
		err = readColumnStats(ctx, conn, f.StoredAs, kind, f.Table, rows, f.Statistics)
	}
	switch {
	case err != nil || f.Statistics.Rows != algebra.Unstated:
		return err
	case kind == 'p':
		return readPartitionStats(ctx, conn, f)
	case kind == 'v':
		return estimateView(ctx, conn, f)
	}
	return nil
}

// estimateView asks the server's planner, since reading a view may take any time.
func estimateView(ctx context.Context, conn site.Conn, f *algebra.Fragment) error {
	explainer, ok := conn.(site.Explainer)
	if !ok {
		return nil
	}
	rows, err := explainer.EstimateRows(ctx, []string{"SELECT FROM " + conn.Dialect().TableName(f.StoredAs...)})
	if err == nil {
		f.Statistics.Rows = rows[0]
	}
	return err
}

// readColumnStats reads the figures of a relation, if it is of that relkind.
func readColumnStats(ctx context.Context, conn site.Conn, name []string, kind byte, t *algebra.Table, rows float64, into *algebra.Statistics) error {
	found, err := askPGStats(ctx, conn, fmt.Sprintf("c.oid = %s AND relkind = '%c'", regclass(name), kind))
	for i, c := range t.Columns {
		for _, stats := range found[c.Name] {
			into.Rows, into.Columns[i] = rows, stats.convert(c.Type, rows)
		}
	}
	if err != nil || len(found) == 0 {
		return err
	}
	return readExtendedStats(ctx, conn, name, t, into)
}

// askPGStats gives, by column, the figures that the role may see of the relations c that meet a condition.
func askPGStats(ctx context.Context, conn site.Conn, condition string) (map[string][]pgStats, error) {
	rows, err := texts(ctx, conn, 1, `SELECT json_build_object('Name', attname, 'Rows', reltuples, 'Nulls', null_frac, 'Width', avg_width,
			'Distinct', n_distinct, 'Common', most_common_vals::text::text[], 'Fractions', most_common_freqs,
			'Histogram', histogram_bounds::text::text[], 'Correlation', round(correlation::numeric, 2))
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_stats ON schemaname = nspname AND tablename = relname
		WHERE inherited = (relkind = 'p') AND `+condition+` ORDER BY c.oid`)
	found := map[string][]pgStats{}
	for _, row := range rows {
		var stats pgStats
		if err := json.Unmarshal([]byte(row[0]), &stats); err != nil {
			return nil, err
		}
		found[stats.Name] = append(found[stats.Name], stats)
	}
	return found, err
}

func (s pgStats) convert(t algebra.Type, rows float64) algebra.ColumnStatistics {
	c := algebra.ColumnStatistics{Distinct: s.Distinct, Nulls: s.Nulls, Width: s.Width, Domain: algebra.Unstated, Correlation: s.Correlation}
	switch {
	case s.Distinct < 0:
		c.Distinct = max(math.Round(-s.Distinct*rows), 1)
	case s.Distinct == 0 && s.Nulls < 1:
		c.Distinct = algebra.Unstated
	}
	if s.Nulls == 1 {
		c.Width = algebra.Unstated
	} else if t.IsText() {
		c.Width = max(s.Width-1, 0) // the server counts a byte for the length
	}
	common, commonOK := parseAll(t, s.Common)
	bounds, boundsOK := parseAll(t, s.Histogram)
	if !commonOK || !boundsOK || len(common) != len(s.Fractions) {
		return c
	}
	c.Common = make([]algebra.CommonValue, len(common))
	rest := 1 - s.Nulls
	for i, value := range common {
		c.Common[i] = algebra.CommonValue{Value: value, Fraction: s.Fractions[i]}
		rest -= s.Fractions[i]
	}
	// Our histograms cover every value, so the common ones are put back.
	c.Histogram = catalog.EquiDepth(t, append(catalog.WeighBounds(bounds, max(rest, 0)), c.Common...))
	if len(c.Histogram) > 0 {
		c.Min, c.Max = &c.Histogram[0], &c.Histogram[len(c.Histogram)-1]
	}
	return c
}

func parseAll(t algebra.Type, texts []string) ([]algebra.Datum, bool) {
	values := make([]algebra.Datum, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = algebra.ParseDatum(t, text); err != nil {
			return nil, false
		}
	}
	return values, true
}
