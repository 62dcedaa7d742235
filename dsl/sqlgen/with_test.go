package sqlgen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/planwright/planwright/dsl/sqlgen"
)

func TestOnlyWhatIsTheSameIsWrittenOnce(t *testing.T) {
	const pairs = "SELECT max(a.pay) AS n FROM emp a JOIN emp b ON "
	const twins = " AS n FROM (SELECT id, dept AS a, dept AS b FROM emp) e GROUP BY GROUPING SETS ((a, id), (b))"
	for _, c := range []struct {
		first, second string
		same          bool
	}{
		{"SELECT count(*) AS n FROM emp WHERE id > 1 AND dept = 2", "SELECT count(*) AS n FROM emp e WHERE 2 = dept AND id > 1", true},
		{"SELECT min(pay) AS n FROM emp JOIN dept d ON dept = d.id", "SELECT min(pay) AS n FROM dept d JOIN emp ON dept = d.id", true},
		{"SELECT id AS n FROM emp EXCEPT SELECT id FROM dept", "SELECT id AS n FROM emp EXCEPT SELECT id FROM dept", true},
		{"SELECT id AS n FROM emp EXCEPT SELECT id FROM dept", "SELECT id AS n FROM dept EXCEPT SELECT id FROM emp", false},
		{"SELECT count(*) AS n FROM emp", "SELECT count(*) AS n FROM dept", false},
		{"SELECT count(dept) AS n FROM emp", "SELECT count(DISTINCT dept) AS n FROM emp", false},
		{"SELECT count(*) AS n FROM emp GROUP BY name", "SELECT count(*) AS n FROM emp GROUP BY dept", false},
		{"SELECT count(*) AS n FROM emp WHERE name = ''", "SELECT count(*) AS n FROM emp WHERE name = NULL", false},
		{"SELECT count(*) AS n FROM emp WHERE id < dept", "SELECT count(*) AS n FROM emp WHERE dept < id", false},
		{"SELECT DISTINCT id AS n FROM emp", "SELECT DISTINCT dept AS n FROM emp", false},
		{"SELECT count(*) AS n FROM (SELECT DISTINCT id FROM emp) e", "SELECT count(*) AS n FROM (SELECT DISTINCT dept FROM emp) e", false},
		{"SELECT sum(pay::numeric(4)) AS n FROM emp", "SELECT sum(pay::numeric(4,1)) AS n FROM emp", false},
		{"SELECT sum(x) AS n FROM (VALUES (1, 2)) v (x, y)", "SELECT sum(y) AS n FROM (VALUES (1, 2)) v (x, y)", false},
		{"SELECT grouping(a)" + twins, "SELECT grouping(a)" + twins, true},
		{"SELECT grouping(a)" + twins, "SELECT grouping(b)" + twins, false},
		{pairs + "a.dept = b.id", pairs + "b.dept = a.id", false},
		{"SELECT count(*) AS n FROM emp LEFT JOIN dept d ON dept = d.id", "SELECT count(*) AS n FROM dept d LEFT JOIN emp ON dept = d.id", false},
		{"SELECT sum(id) AS n FROM (SELECT id FROM emp ORDER BY id LIMIT 2) e", "SELECT sum(id) AS n FROM (SELECT id FROM emp ORDER BY id DESC LIMIT 2) e", false},
		{"SELECT sum(id) AS n FROM (SELECT id FROM emp LIMIT 2) e", "SELECT sum(id) AS n FROM (SELECT id FROM emp LIMIT 2) e", false},
		{"SELECT sum(random()) AS n FROM emp", "SELECT sum(random()) AS n FROM emp", false},
	} {
		text, err := sqlgen.Query(read(t, fmt.Sprintf("SELECT x.n, y.n FROM (%s) x, (%s) y", c.first, c.second)), sqlgen.PostgreSQL)
		if err != nil || strings.HasPrefix(text, "WITH ") != c.same {
			t.Errorf("%s beside %s gives %s, %v", c.first, c.second, text, err)
		}
	}
}
