package discover

import (
	"context"
	"fmt"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// readPartitionStats works out a partitioned table's figures from those of its partitions, since autovacuum never
// analyzes the table itself. A partition that has none yet counts as empty.
func readPartitionStats(ctx context.Context, conn site.Conn, f *algebra.Fragment) error {
	leaves := fmt.Sprintf("c.oid IN (SELECT relid FROM pg_partition_tree(%s) WHERE isleaf) AND reltuples > 0", regclass(f.StoredAs))
	rows := 0.0
	err := conn.Query(ctx, "SELECT sum(reltuples::bigint) FROM pg_class c WHERE "+leaves, []algebra.Type{algebra.Numeric}, func(row []algebra.Datum) error {
		rows = row[0].Number
		return nil
	})
	if err != nil || rows == 0 {
		return err
	}
	found, err := askPGStats(ctx, conn, leaves)
	if err != nil {
		return err
	}
	f.Statistics.Rows = rows
	for i, c := range f.Table.Columns {
		if parts := found[c.Name]; parts != nil {
			f.Statistics.Columns[i] = combine(c.Type, parts)
		}
	}
	return nil
}

// combine takes the parts to share their values, unless their ranges lie apart or most of their values are unique.
func combine(t algebra.Type, parts []pgStats) algebra.ColumnStatistics {
	whole := algebra.ColumnStatistics{Domain: algebra.Unstated}
	var values []algebra.CommonValue
	var before []algebra.ColumnStatistics
	rows, apart, shared := 0.0, 0.0, 0.0
	for _, part := range parts {
		rows += part.Rows
	}
	for _, part := range parts {
		c, share := part.convert(t, part.Rows), part.Rows/rows
		whole.Nulls += share * c.Nulls
		whole.Correlation += share * c.Correlation
		whole.Width += share * max(c.Width, 0)
		values = append(values, catalog.WeighBounds(c.Histogram, share*(1-c.Nulls))...)
		if len(c.Histogram) == 0 && len(c.Common) == 1 {
			c.Min, c.Max = &c.Common[0].Value, &c.Common[0].Value
			values = append(values, algebra.CommonValue{Value: *c.Min, Fraction: share * (1 - c.Nulls)})
		}
		overlaps := func(other algebra.ColumnStatistics) bool {
			return c.Min == nil || other.Min == nil ||
				algebra.CompareData(t.Kind, *c.Min, *other.Max) <= 0 && algebra.CompareData(t.Kind, *other.Min, *c.Max) <= 0
		}
		if part.Distinct < -0.5 || before != nil && !slices.ContainsFunc(before, overlaps) {
			apart += max(c.Distinct, 0)
		} else {
			shared = max(shared, c.Distinct)
		}
		before = append(before, c)
	}
	if whole.Distinct = apart + shared; whole.Distinct == 0 {
		whole.Distinct = algebra.Unstated
	}
	if whole.Histogram = catalog.EquiDepth(t, values); len(whole.Histogram) > 0 {
		whole.Min, whole.Max = &whole.Histogram[0], &whole.Histogram[len(whole.Histogram)-1]
	}
	return whole
}
