package main

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/playground"
)

func playgroundCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "playground",
		Short: "Try catalogs, queries, rules and models in a browser",
		Long: `Serve a page on which to edit a catalog, a query, rules and a cost model, and see the plan as you type.

The optimizer runs in the browser. The page is served to this machine only, and reads none of your files.
A binary that is not from a release compiles it on first use, which needs Go and Planwright's source.`,
		Example: `  planwright playground
  planwright playground --out public/`,
		Args: cobra.NoArgs,
	}
	// A link holds the port, so it is the same each time.
	port := cmd.Flags().Uint16("port", 8460, "listen on this `PORT`, or with 0 on any that is free")
	out := cmd.Flags().String("out", "", "write the page's files to `FOLDER`, for a static host, and serve nothing")
	cmd.MarkFlagsMutuallyExclusive("port", "out")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		site, err := playground.Site(cmd.Context(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		if *out != "" {
			return playground.Write(site, *out)
		}
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
		if err != nil {
			return fmt.Errorf("%w\nchoose another with --port, or any free one with --port 0", err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "The playground is at http://%s/ until you press Ctrl-C.\n", listener.Addr())
		return playground.Serve(cmd.Context(), listener, site)
	}
	return cmd
}
