package discover

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// The names by which the files of an import refer to each other.
const (
	CatalogFile    = "catalog.yaml"
	SchemaFile     = "schema.sql"
	StatisticsFile = "stats.json"
)

// ImportOptions say what is imported.
type ImportOptions struct {
	// Sources become the sites, in order.
	Sources []Source
	// Copies has globs for the tables of which each site that has one has all the rows.
	Copies []string
	// Note, if set, is told what is left out or changed.
	Note func(string)
}

type importer struct {
	ImportOptions
	tables       []*global
	views        []*sql.View
	declarations []sql.Declaration
	locales      map[string]algebra.Locale // by site
	searchPath   []string
}

// Import gives the text of a catalog's files by name. There are statistics if a source is live.
func Import(ctx context.Context, o ImportOptions) (map[string]string, error) {
	im := &importer{ImportOptions: o, locales: map[string]algebra.Locale{}}
	var tables []found
	for i, s := range o.Sources {
		if slices.ContainsFunc(o.Sources[:i], func(other Source) bool { return other.Site == s.Site }) {
			return nil, fmt.Errorf("two sources are called %s; name them, as in NAME=SOURCE", s.Site)
		}
		defined, err := im.read(ctx, s)
		if err != nil {
			return nil, err
		}
		for _, d := range defined.Tables {
			if len(d.Table.Columns) > 0 {
				tables = append(tables, found{s.Site, d})
			}
		}
		im.views = append(im.views, defined.Views...)
		if err := im.takeSettings(s.Site, defined); err != nil {
			return nil, err
		}
		if s.Dump == "" && s.savedDSN() != s.DSN {
			im.notef("site %s: its dsn has a password, and is written as %s; set that variable to it", s.Site, s.savedDSN())
		}
	}
	if tables == nil {
		return nil, errors.New("there is no table to import")
	}
	if err := im.merge(tables); err != nil {
		return nil, err
	}
	im.dropNamesakeViews()
	c, err := im.loadResult()
	if err != nil {
		return nil, err
	}
	im.views = slices.DeleteFunc(im.views, func(view *sql.View) bool { return !im.binds(view, c) })

	isLive := slices.ContainsFunc(o.Sources, func(s Source) bool { return s.Dump == "" })
	files := map[string]string{CatalogFile: im.catalogFile(isLive), SchemaFile: im.schemaFile()}
	if isLive {
		for _, s := range o.Sources {
			c.Site(s.Site).DSN = s.DSN
		}
		// A table that cannot be measured is still worth having.
		for _, err := range Analyze(ctx, c, AnalyzeOptions{}) {
			im.notef("%v", err)
		}
		files[StatisticsFile] = c.StatisticsFile()
	}
	return files, context.Cause(ctx)
}

func (im *importer) notef(format string, args ...any) {
	if im.Note != nil {
		im.Note(fmt.Sprintf(format, args...))
	}
}

// read gives what a source defines.
func (im *importer) read(ctx context.Context, s Source) (sql.DDL, error) {
	described, err := im.describe(ctx, s)
	if err != nil {
		return sql.DDL{}, err
	}
	defined, findings := sql.ReadDDL(described)
	var mistakes diag.List
	for _, e := range findings {
		if e.Warning {
			im.notef("site %s: %s", s.Site, e.Message)
		} else {
			mistakes = append(mistakes, e)
		}
	}
	if mistakes != nil {
		return sql.DDL{}, mistakes
	}
	return defined, nil
}

// takeSettings adds what a site declares and how it is set up to what the earlier ones do.
func (im *importer) takeSettings(site string, defined sql.DDL) error {
	earlier := slices.Clone(im.declarations)
	for _, d := range defined.Declarations.All() {
		namesake := func(other sql.Declaration) bool { return other.Kind == d.Kind && other.Name == d.Name }
		switch {
		case slices.Contains(earlier, d), d.Kind == "extension" && slices.ContainsFunc(earlier, namesake):
		case (d.Kind == "type" || d.Kind == "collation") && slices.ContainsFunc(earlier, namesake):
			return fmt.Errorf("site %s: its %s %s is not that of an earlier site; make them alike, or import the sites apart", site, d.Kind, d.Name)
		default:
			im.declarations = append(im.declarations, d)
		}
	}
	for _, schema := range defined.SearchPath {
		if !slices.Contains(im.searchPath, schema) {
			im.searchPath = append(im.searchPath, schema)
		}
	}
	for _, s := range im.Sources {
		if other, seen := im.locales[s.Site]; seen && other.Or(defined.Locale) != defined.Locale.Or(other) {
			im.notef("sites %s and %s differ in collation, ctype or time_zone; a query that reads both and depends on that is refused "+
				"until the catalog states which counts", s.Site, site)
			break
		}
	}
	im.locales[site] = defined.Locale
	return nil
}

// dropNamesakeViews keeps one of the views that sites define alike, and none where a name has two meanings.
func (im *importer) dropNamesakeViews() {
	meanings, isAmbiguous := map[string]string{}, map[string]bool{}
	for _, g := range im.tables {
		meanings[plainName(g.schema, g.name)] = ""
	}
	im.views = slices.DeleteFunc(im.views, func(view *sql.View) bool {
		name, meaning := plainName(view.Schema, view.Name), fmt.Sprint(view.Columns, view.Guarded, view.Source.Text)
		earlier, seen := meanings[name]
		if seen && earlier != meaning && !isAmbiguous[name] {
			isAmbiguous[name] = true
			im.notef("view %s is left out: its name means something else at another site", name)
		}
		meanings[name] = meaning
		return seen
	})
	im.views = slices.DeleteFunc(im.views, func(view *sql.View) bool { return isAmbiguous[plainName(view.Schema, view.Name)] })
}

func (im *importer) loadResult() (*catalog.Catalog, error) {
	c, err := catalog.ParseLayout(diag.Source{Name: CatalogFile, Text: im.catalogFile(false)}, diag.Source{Name: SchemaFile, Text: im.schemaFile()})
	if err != nil {
		return nil, fmt.Errorf("the imported catalog would not load, so nothing is written:\n%w", err)
	}
	return c, nil
}

func (im *importer) binds(view *sql.View, c *catalog.Catalog) bool {
	_, err := sql.Bind(diag.Source{Text: "SELECT * FROM " + sqlName(view.Schema, view.Name)}, c)
	if e := (*diag.Error)(nil); errors.As(err, &e) {
		im.notef("view %s is left out: %s", plainName(view.Schema, view.Name), e.Message)
	}
	return err == nil
}
