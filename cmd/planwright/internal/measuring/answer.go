package measuring

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// heading is the columns of a result.
type heading struct{ names, types []string }

func (h heading) String() string {
	columns := make([]string, len(h.names))
	for i, name := range h.names {
		columns[i] = name + " " + h.types[i]
	}
	return "(" + strings.Join(columns, ", ") + ")"
}

// describe asks for a query's heading without running it, through one row of NULLs that has its columns.
func describe(ctx context.Context, conn site.Conn, text string) (h heading, err error) {
	nulls := "(SELECT q.* FROM (SELECT) one LEFT JOIN (SELECT * FROM (" + text + ") q LIMIT 0) q ON true) nulls"
	var aliases, types []string
	err = conn.Query(ctx, "SELECT pg_catalog.json_object_keys(pg_catalog.row_to_json(nulls.*)) FROM "+nulls, texts(1), func(row []algebra.Datum) error {
		alias := "c" + strconv.Itoa(len(h.names))
		h.names, aliases, types = append(h.names, row[0].Text), append(aliases, alias), append(types, "pg_catalog.pg_typeof("+alias+")")
		return nil
	})
	if err != nil || h.names == nil {
		return h, err
	}
	ask := fmt.Sprintf("SELECT %s FROM %s (%s)", strings.Join(types, ", "), nulls, strings.Join(aliases, ", "))
	err = conn.Query(ctx, ask, texts(len(types)), func(row []algebra.Datum) error {
		for _, value := range row {
			h.types = append(h.types, value.Text)
		}
		return nil
	})
	return h, err
}

func texts(n int) []algebra.Type { return slices.Repeat([]algebra.Type{algebra.Text}, n) }

// bag stands for some rows in any order: it has the sum of their hashes.
type bag struct {
	rows int64
	sum  uint64
}

var seed = maphash.MakeSeed()

// floatDigits has those that are compared. The others depend on the order in which a plan adds.
var floatDigits = map[string]int{"real": 4, "double precision": 9}

func (b *bag) add(h heading, row []algebra.Datum) {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for i, value := range row {
		text := value.Text
		if digits := floatDigits[h.types[i]]; digits > 0 {
			if number, err := strconv.ParseFloat(text, 64); err == nil {
				text = strconv.FormatFloat(number, 'e', digits-1, 64)
			}
		}
		maphash.WriteComparable(&hash, value.Null)
		maphash.WriteComparable(&hash, len(text))
		hash.WriteString(text)
	}
	b.rows++
	b.sum += hash.Sum64()
}
