package fill

import (
	"context"
	"fmt"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/sql"
)

// declare creates the types, collations and extensions that a table needs and its database lacks. A database whose
// dialect cannot look for them has none, and holds such values as text.
func (d *database) declare(ctx context.Context, needed []sql.Declaration, t site.Table) error {
	dialect := d.conn.Dialect()
	for _, declaration := range needed {
		question, name := "find_"+declaration.Kind, dialect.Literal(declaration.Name)
		if _, stated := dialect.Statement(question); !stated {
			continue
		}
		found, err := d.ask(ctx, question, name)
		if err == nil && found == "" {
			err = d.create(ctx, declaration, t)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", declaration.Kind, declaration.Name, err)
		}
	}
	return d.checkEnums(ctx, t)
}

func (d *database) create(ctx context.Context, declaration sql.Declaration, t site.Table) error {
	names := []string{declaration.Name}
	if declaration.Kind == "extension" {
		// Its name has no schema, but those of its types do.
		names = nil
		for _, c := range t.Columns {
			if c.Type.Entry().Extension == declaration.Name {
				name, _, _ := strings.Cut(strings.TrimSuffix(c.Type.Name, "[]"), "(")
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		schema, err := d.ask(ctx, "find_schema_of", d.conn.Dialect().Literal(name))
		if err == nil && schema != "" {
			err = d.run(ctx, "create_schema", schema)
		}
		if err != nil {
			return err
		}
	}
	return d.conn.Exec(ctx, declaration.SQL)
}

// checkEnums refuses an enum that the database has with other labels, since it would order them otherwise.
func (d *database) checkEnums(ctx context.Context, t site.Table) error {
	var enums []site.Object
	for _, c := range t.Columns {
		if c.Type.Labels() != nil {
			enums = append(enums, site.Object{Name: c.Type.Name, Type: c.Type})
		}
	}
	inspector, ok := d.conn.(site.Inspector)
	if !ok || enums == nil {
		return nil
	}
	lacked, err := inspector.Lacks(ctx, enums)
	if err == nil && lacked != nil {
		return fmt.Errorf("its type %s is not the catalog's enum of that name: their labels differ", lacked[0].Name)
	}
	return err
}
