package run

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

func TestADialectWithoutRangeIndexesStillIndexesTheEquality(t *testing.T) {
	path := filepath.Join(t.TempDir(), "own.dialect")
	if err := os.WriteFile(path, []byte("dialect own extends standard {\n sql lookup_index = \"CREATE INDEX $1 ON $2($3)\"\n}"), 0o600); err != nil {
		t.Fatal(err)
	}
	dialect, err := sqlgen.LoadDialect(path)
	if err != nil {
		t.Fatal(err)
	}
	var columns algebra.Columns
	key, day := columns.New("t", "key", algebra.Date), columns.New("t", "day", algebra.Date)
	got := lookupOf(dialect, []*algebra.Column{key, day}, key.Ref().Reads(), day.Ref().Reads(), true)
	if want := []lookup{{"lookup_index", []string{"a"}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
