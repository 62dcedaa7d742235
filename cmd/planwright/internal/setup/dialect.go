package setup

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/dsl/sqlgen"
)

// Dialect declares --dialect, which sets d.
func Dialect(cmd *cobra.Command, d *sqlgen.Dialect) {
	usage := "print SQL for this database, a `NAME|FILE`: " + strings.Join(sqlgen.Dialects(), ", ") + " (default postgresql)"
	cmd.Flags().Func("dialect", usage, func(name string) (err error) {
		if lower := strings.ToLower(name); lower == "postgres" {
			name = sqlgen.PostgreSQL.String()
		} else if slices.Contains(sqlgen.Dialects(), lower) {
			name = lower
		}
		*d, err = sqlgen.LoadDialect(name)
		return err
	})
	// This fails only for a flag that is not declared.
	_ = cmd.RegisterFlagCompletionFunc("dialect", cobra.FixedCompletions(sqlgen.Dialects(), cobra.ShellCompDirectiveDefault))
}
