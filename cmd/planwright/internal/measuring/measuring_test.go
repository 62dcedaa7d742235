package measuring

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/sql"
)

// `exec` runs its input. `measure` takes a line for each text. No result depends on how fast the machine is.
func TestMeasure(t *testing.T) {
	dsn := pgtest.Start(t).Database(t)
	datadriven.RunTest(t, "testdata/verdicts", func(t *testing.T, d *datadriven.TestData) string {
		if d.Cmd == "exec" {
			pgtest.Exec(t, dsn, d.Input)
			return ""
		}
		m := &Meter{On: true, limit: time.Minute}
		d.MaybeScanArgs(t, "limit", &m.limit)
		d.MaybeScanArgs(t, "values", &m.values)
		if err := m.Start(t.Context(), &catalog.Catalog{Sites: []*catalog.Site{{Name: "local", DSN: dsn}}}); err != nil {
			t.Fatal(err)
		}
		defer m.Close()
		before, after, _ := strings.Cut(d.Input, "\n")
		result, err := m.Measure(t.Context(), sql.PercentPlaceholders, before, after)
		if err != nil {
			t.Fatal(err)
		}
		if result.Runs > 0 && !d.HasArg("timed") {
			return "same rows"
		}
		return strings.TrimSpace(string(result.Verdict) + " " + regexp.MustCompile(`took \S+,`).ReplaceAllString(result.Reason, "took …,"))
	})
}

func TestOnlyAClearGainCounts(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		before, after []time.Duration
		want          report.Verdict
	}{
		{[]time.Duration{10 * ms, 11 * ms, 90 * ms}, []time.Duration{5 * ms, 8 * ms, 6 * ms}, report.Faster},
		{[]time.Duration{10 * ms, 10 * ms, 10 * ms}, []time.Duration{9 * ms, 9 * ms, 9 * ms}, report.NotFaster},
		{[]time.Duration{10 * ms, 10 * ms, 4 * ms}, []time.Duration{5 * ms, 5 * ms, 5 * ms}, report.NotFaster},
		{[]time.Duration{ms / 10}, []time.Duration{ms / 20}, report.NotFaster},
	} {
		if got := judgeTimes(c.before, c.after); got.Verdict != c.want {
			t.Errorf("%v against %v: %s", c.after, c.before, got.Verdict)
		}
	}
}
