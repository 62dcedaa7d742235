package setup

import "github.com/spf13/cobra"

// AskSites declares --ask-sites.
func AskSites(cmd *cobra.Command, ask *bool) {
	cmd.Flags().BoolVar(ask, "ask-sites", false, "take each PostgreSQL site's own row estimates for the parts that it computes")
}
