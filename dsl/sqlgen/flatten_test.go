package sqlgen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/planwright/planwright/dsl/sqlgen"
)

// stacked puts each level in the place of the @ of the next.
func stacked(level string, levels int) string {
	query := "SELECT id AS x, dept AS y FROM emp"
	for range levels {
		query = strings.Replace(level, "@", "("+query+") t", 1)
	}
	return query
}

func TestOnlyWhatMultipliesIsFenced(t *testing.T) {
	laterals := "SELECT l30.x FROM emp, LATERAL (SELECT id AS x) l0"
	for i := range 30 {
		laterals += fmt.Sprintf(", LATERAL (SELECT DISTINCT l%d.x + l%[1]d.x AS x FROM dept) l%d", i, i+1)
	}
	for name, c := range map[string]struct {
		query  string
		fenced bool
	}{
		"read twice":           {stacked("SELECT x + x AS x FROM @", 30), true},
		"read by two columns":  {stacked("SELECT x + y AS x, x - y AS y FROM @", 30), true},
		"under DISTINCT":       {stacked("SELECT DISTINCT x + x AS x FROM @", 30), true},
		"in a union":           {stacked("SELECT x + x AS x FROM @ UNION ALL SELECT 1", 30), true},
		"in a join":            {stacked("SELECT x + x AS x FROM dept a LEFT JOIN (dept b JOIN @ ON b.id = x) ON a.id = b.id", 30), true},
		"by lateral tables":    {laterals, true},
		"a few levels":         {stacked("SELECT x + x AS x FROM @", 7), false},
		"read once":            {stacked("SELECT DISTINCT x + 1 AS x FROM @", 200), false},
		"behind its own LIMIT": {stacked("SELECT x + x AS x FROM @ LIMIT 5", 30), false},
	} {
		text, err := sqlgen.Query(read(t, c.query), sqlgen.PostgreSQL)
		must(t, err)
		if fenced := strings.Contains(text, "OFFSET 0"); fenced != c.fenced {
			t.Errorf("%s: fenced is %v in\n%.2000s", name, fenced, text)
		}
	}
}
