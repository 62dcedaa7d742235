package setup

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/dsl/sqlgen"
)

// Dialect declares --dialect, which sets d.
func Dialect(cmd *cobra.Command, d *sqlgen.Dialect) {
	cmd.Flags().Func("dialect", "print SQL for this `DATABASE`: postgresql (the default) or sqlite", func(name string) error {
		switch strings.ToLower(name) {
		case "postgresql", "postgres":
			*d = sqlgen.PostgreSQL
		case "sqlite":
			*d = sqlgen.SQLite
		default:
			return errors.New("expected postgresql or sqlite")
		}
		return nil
	})
	complete(cmd, "dialect", "postgresql", "sqlite")
}
