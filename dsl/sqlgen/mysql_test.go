package sqlgen_test

import (
	"testing"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/mysqltest"
)

func TestMySQLConforms(t *testing.T) {
	conn, err := site.Open(t.Context(), mysqltest.Start(t).Database(t), site.Write)
	must(t, err)
	defer conn.Close()
	(&conformance{
		conn: conn, digits: 15, goesOn: `out of range|overflow|underflow|^(round|trunc).*2147483647`,
		fails: `2147483647|2147483648|(0001|9999)-`,
		// A quotient has 30 decimals. PostgreSQL negates the least integer to itself.
		differs: `(/|divide_exactly.*,) (numeric ")?12345678901234567890|^right.*-2147483648`,
	}).run(t)
}
