package catalog_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
)

func TestTextAsPeopleSaveIt(t *testing.T) {
	for _, c := range []struct{ file, text, mistake string }{
		{"old-mac.sql", "\\connect shop\rCOPY u FROM stdin;\r1\r\\.\rCREATE TABLE t (id integer);\r", ""},
		{"quoted-space.sql", "-- a\u00a0b\nCREATE TABLE t (\"a\u00a0b\" text DEFAULT '\u00a0');", ""},
		{"pasted.sql", "CREATE TABLE t (id integer\u00a0NOT NULL);", "1:27: this is the character U+00A0"},
		{"pasted.yaml", "result:\u00a0hq\nsites: {hq: {}}\n", "1:8: this is the character U+00A0"},
		{"tab.yaml", "sites:\n\thq: {}\n", "indented with a tab"},
		{"floats.yaml", "tables: {t: {columns: {id: {type: integer, min: 1.0, max: 20.0}}}}", ""},
		{"fraction.yaml", "tables: {t: {columns: {id: {type: integer, min: 1.5}}}}", "not a valid integer"},
	} {
		path := filepath.Join(t.TempDir(), c.file)
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		read, err := catalog.Load(path)
		if c.mistake == "" && (err != nil || read.Table("", "t") == nil) {
			t.Errorf("%s: the table is not read: %v", c.file, err)
		} else if c.mistake != "" && (err == nil || !strings.Contains(err.Error(), c.mistake)) {
			t.Errorf("%s: got %v, want %q", c.file, err, c.mistake)
		}
	}
}
