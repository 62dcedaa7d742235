package discover

import "testing"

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
