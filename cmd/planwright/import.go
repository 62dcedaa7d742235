package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/catalog/discover"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [NAME=]SOURCE...",
		Short: "Write a catalog from databases or dumps",
		Long: `Write catalog.yaml, schema.sql and stats.json from databases or dumps.

A source is a PostgreSQL or MySQL DSN, an SQLite file, or the plain output of pg_dump. Each becomes
a site. No database is changed, and no password is written.`,
		Example: `  planwright import east=postgres://me@db1/shop west=west.db --copies country --out shop
  planwright import dump.sql --out shop`,
	}
	options := discover.ImportOptions{Note: func(note string) { cmd.PrintErrln(note) }}
	flags := cmd.Flags()
	sites := flags.StringArray("site", nil, "one more source, as `NAME=DSN`")
	out := flags.String("out", ".", "write the files in `DIR`")
	replace := flags.Bool("replace", false, "overwrite files that exist")
	flags.StringSliceVar(&options.Copies, "copies", nil, "tables that match `GLOB` have the same rows at each site that has them")
	format := setup.Format(cmd, report.Text, report.JSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, text := range append(args, *sites...) {
			source, err := discover.ParseSource(text)
			if err != nil {
				return err
			}
			options.Sources = append(options.Sources, source)
		}
		if options.Sources == nil {
			return errors.New("name a database or a dump to import\nsee \"planwright import --help\"")
		}
		for _, name := range []string{discover.CatalogFile, discover.SchemaFile, discover.StatisticsFile} {
			if _, err := os.Lstat(filepath.Join(*out, name)); err == nil && !*replace {
				return fmt.Errorf("%s exists already; name another folder with --out, or use --replace", filepath.Join(*out, name))
			}
		}
		files, err := discover.Import(cmd.Context(), options)
		if errors.Is(err, fs.ErrNotExist) {
			return err
		} else if err != nil {
			return workError{err}
		}
		var paths []string
		for _, name := range slices.Sorted(maps.Keys(files)) {
			paths = append(paths, filepath.Join(*out, name))
			if err := report.WriteFile(filepath.Join(*out, name), files[name]); err != nil {
				return err
			}
		}
		return report.Paths(cmd.OutOrStdout(), *format, paths)
	}
	return cmd
}
