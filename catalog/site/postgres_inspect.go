//go:build !wasm

package site

import (
	"context"
	"fmt"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

func (p *postgres) texts(ctx context.Context, width int, query string) ([][]string, error) {
	r := describer{ctx: ctx, conn: p}
	rows := r.rows(width, "%s", query)
	return rows, r.err
}

func (p *postgres) Lacks(ctx context.Context, objects []Object) (lacked []Object, err error) {
	tests := make([]string, len(objects))
	for i, o := range objects {
		switch name := quoteText(o.Name); {
		case o.Type.Labels() != nil:
			tests[i] = fmt.Sprintf("ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid=to_regtype(%s) ORDER BY enumsortorder)=%s",
				name, textArray(o.Type.Labels()))
		case o.Type.Kind != algebra.KindUnknown:
			tests[i] = "to_regtype(" + name + ") IS NOT NULL"
		default:
			bare := quoteText(strings.Trim(o.Name[strings.LastIndex(o.Name, ".")+1:], `"`))
			tests[i] = fmt.Sprintf("EXISTS(SELECT FROM pg_proc WHERE proname=%[1]s UNION SELECT FROM pg_operator WHERE oprname=%[1]s "+
				"UNION SELECT FROM pg_collation WHERE collname IN(%[1]s,%s))", bare, quoteText(strings.Trim(o.Name, `"`)))
		}
	}
	rows, err := p.texts(ctx, 1, "SELECT unnest(ARRAY["+strings.Join(tests, ",")+"]::boolean[])")
	for i, row := range rows {
		if row[0] != "t" {
			lacked = append(lacked, objects[i])
		}
	}
	return lacked, err
}

func (p *postgres) Partitioning(ctx context.Context, known [][]string) (found Partitioning, err error) {
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = sqlgen.PostgreSQL.TableName(name...)
	}
	rows, err := p.texts(ctx, 3, fmt.Sprintf(`WITH known AS (SELECT to_regclass(name) AS oid FROM unnest(%s) name)
		SELECT n.nspname, CASE WHEN has_any_column_privilege(c.oid, 'SELECT') THEN c.relname END, leaf.relid
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_partition_tree(c.oid) leaf ON leaf.isleaf AND NOT EXISTS (
			SELECT FROM pg_partition_ancestors(leaf.relid) above JOIN known ON known.oid = above.relid WHERE known.oid <> c.oid)
		WHERE c.oid = pg_partition_root(to_regclass(%s))`, textArray(names), quoteText(names[0])))
	for _, row := range rows {
		if row[1] != "" {
			found.Root = row[:2]
		}
		if row[2] != "" {
			found.Unknown = append(found.Unknown, row[2])
		}
	}
	return found, err
}

func quoteText(text string) string { return Literal(sqlgen.PostgreSQL, text) }

func textArray(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quoteText(text)
	}
	return "ARRAY[" + strings.Join(quoted, ",") + "]::text[]"
}
