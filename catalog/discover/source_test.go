package discover

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSavedDSN(t *testing.T) {
	t.Setenv("SECRET", "x")
	for text, want := range map[string]string{
		"postgres://me@db:5432/shop":                  "postgres://me@db:5432/shop",
		"postgres://me:${SECRET}@db/shop":             "postgres://me:${SECRET}@db/shop",
		"host=db dbname=shop password=${SECRET}":      "host=db dbname=shop password=${SECRET}",
		"postgres://me:x@db/shop":                     "${SHOP_DSN}",
		"a=postgres://me:x${SECRET}@db/shop":          "${A_DSN}",
		"a=postgres://me:x:${SECRET}@db/shop":         "${A_DSN}",
		"a=postgres://db/shop?user=me&password=x":     "${A_DSN}",
		"far-east=host=db password = 'x y'":           "${FAR_EAST_DSN}",
		"host=db dbname=shop sslpassword=x password=": "${SHOP_DSN}",
	} {
		if s, err := ParseSource(text); err != nil || s.savedDSN() != want {
			t.Errorf("%s: got %s, %v; want %s", text, s.savedDSN(), err, want)
		}
	}
}

func TestACompressedDumpIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dump.sql.gz")
	if err := os.WriteFile(path, []byte("\x1f\x8b\x08\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := describeDump(path); err == nil || !strings.Contains(err.Error(), "unpack it") {
		t.Errorf("got %v", err)
	}
}
