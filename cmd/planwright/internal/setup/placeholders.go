package setup

import (
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/dsl/sql"
)

// Placeholders declares --placeholders.
func Placeholders(cmd *cobra.Command, style *sql.Placeholders) {
	const usage = "the `STYLE` of parameters: dollar ($1, the default), colon (:id), question (?), percent (%s) or at (@id)"
	cmd.Flags().Func("placeholders", usage, func(name string) (err error) {
		*style, err = sql.ParsePlaceholders(name)
		return err
	})
	complete(cmd, "placeholders", "dollar", "colon", "question", "percent", "at")
}
