package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog/internal/migrations"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// Load reads a catalog: a YAML file, or a .sql schema or a folder of migrations whose tables are all at one site.
// Mistakes in the files come back together, as a [diag.List].
func Load(path string) (*Catalog, error) { return newLoader(filepath.Dir(path)).load(path) }

// LoadOnDemand is [Load], but gathers statistics from a data file only when [Catalog.Prepare] is given a query that
// needs them. Plans are the same.
func LoadOnDemand(path string) (*Catalog, error) { return LoadInStages(path, func(*Catalog) {}) }

// LoadInStages is [LoadOnDemand], but shows the catalog to laidOut before it reads the statistics. From then on, other
// goroutines may bind queries and reach the sites.
func LoadInStages(path string, laidOut func(*Catalog)) (*Catalog, error) {
	l := newLoader(filepath.Dir(path))
	l.onDemand, l.laidOut = true, laidOut
	return l.load(path)
}

// LoadLayout is [Load] for work that estimates nothing. It reads neither the statistics file nor the data, and
// leaves every figure [algebra.Unstated].
func LoadLayout(path string) (*Catalog, error) {
	l := newLoader(filepath.Dir(path))
	l.layoutOnly = true
	return l.load(path)
}

// ParseLayout is [LoadLayout] for YAML text whose schema is given beside it. It reads no file.
func ParseLayout(src diag.Source, schemas ...diag.Source) (*Catalog, error) {
	l := newLoader(".")
	l.layoutOnly = true
	root := l.readYAML(src)
	if root == nil {
		return nil, l.list
	}
	return l.build(root, schemas)
}

func (l *loader) load(path string) (*Catalog, error) {
	if isFolder(path) {
		schemas, err := l.readMigrations(path)
		if err != nil {
			return nil, err
		}
		return l.build(nil, schemas)
	}
	src, err := diag.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(filepath.Ext(path), ".sql") {
		return l.build(nil, []diag.Source{src})
	}
	return l.parse(src)
}

// Parse reads a catalog from YAML text. Paths in it are relative to dir.
func Parse(src diag.Source, dir string) (*Catalog, error) { return newLoader(dir).parse(src) }

func (l *loader) parse(src diag.Source) (*Catalog, error) {
	root := l.readYAML(src)
	if root == nil {
		return nil, l.list
	}
	l.allow(root, "version", "schema", "statistics", "result", "sites", "network", "tables", "views", "csv",
		"collation", "ctype", "time_zone", "search_path")
	if version := root.get("version"); l.isText(version) && version.text != "1" {
		l.fail(version, "this release reads catalogs of version 1, not %s", version.text)
		return nil, l.list
	}
	var schemas []diag.Source
	for _, name := range each(root.get("schema")) {
		scripts, ok := l.readSchema(name)
		schemas, l.schemaIsPartial = append(schemas, scripts...), l.schemaIsPartial || !ok
	}
	return l.build(root, schemas)
}

// readSchema reads a schema file or a folder of migrations.
func (l *loader) readSchema(name *node) ([]diag.Source, bool) {
	if name.text == "" || !isFolder(l.path(name)) {
		script, ok := l.readFile(name)
		return []diag.Source{script}, ok
	}
	scripts, err := l.readMigrations(l.path(name))
	if err != nil {
		l.fail(name, "%v", err)
	}
	return scripts, err == nil
}

func (l *loader) readMigrations(folder string) ([]diag.Source, error) {
	scripts, warnings, err := migrations.Read(folder)
	l.Warnings = append(l.Warnings, warnings...)
	return scripts, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// loader builds a catalog, and goes on after a mistake to find the others.
type loader struct {
	*Catalog
	findings
	dir    string
	drafts map[*algebra.Table]*draft
	stored map[[2]string]*algebra.Fragment // by site and name there
	types  map[string]algebra.Type         // by their spelling
	// schemaIsPartial keeps quiet about unknown tables, which may be in a file that could not be read.
	schemaIsPartial bool
	layoutOnly      bool
	onDemand        bool
	laidOut         func(*Catalog) // may be nil
}

// draft is what is known of a table only while it is being read.
type draft struct {
	entry      *node // under `tables`
	indexes    []*algebra.Index
	partitions []sql.Partition
	fragments  []*node // the entry of each of the table's fragments
	faulty     bool    // its fragments are not as meant, so their layout is not judged
	unjoinable bool    // it is cut by columns in a way that cannot be undone
}

func newLoader(dir string) *loader {
	return &loader{
		dir:    dir,
		types:  map[string]algebra.Type{},
		drafts: map[*algebra.Table]*draft{},
		stored: map[[2]string]*algebra.Fragment{},
		Catalog: &Catalog{
			Network:      Network{Default: Link{Latency: algebra.Unstated, Bandwidth: algebra.Unstated}},
			relations:    map[string][]relation{},
			fragments:    map[string]*algebra.Fragment{},
			storage:      map[*algebra.Table]*storage{},
			declarations: map[*algebra.Fragment]*node{},
		},
	}
}

func (l *loader) build(root *node, schemas []diag.Source) (*Catalog, error) {
	l.readSites(root.get("sites"))
	if result := root.get("result"); l.isText(result) && result.text != anySite {
		l.Result = l.siteName(result)
	}
	l.readNetwork(root.get("network"))
	l.readSchemas(schemas)
	l.readSettings(root)
	l.readTables(root.get("tables"), l.readStyle(root.get("csv"), csvStyle{}))
	l.readViews(root.get("views"))
	for _, stage := range []func(*algebra.Table){l.readFragments, l.readDerivations, l.slice, l.readInlineStatistics} {
		for _, t := range l.Tables {
			stage(t)
		}
	}
	order := l.parentsFirst()
	if len(l.list) == 0 {
		l.addOwnerFacts(order)
	}
	if len(l.list) == 0 && l.laidOut != nil {
		l.laidOut(l.Catalog)
	}
	if !l.layoutOnly {
		l.readStatisticsFile(root.get("statistics"))
	}
	if len(l.list) == 0 && !l.layoutOnly {
		l.prepareStatistics(order)
	}
	if len(l.list) > 0 {
		return nil, inFileOrder(l.list)
	}
	if l.layoutOnly {
		for _, t := range order {
			forgetStatistics(t)
		}
	}
	return l.Catalog, nil
}

// inFileOrder sorts findings by place, and drops those that an alias or a second stage has repeated.
func inFileOrder(list diag.List) diag.List {
	slices.SortStableFunc(list, func(a, b *diag.Error) int {
		if a.File != b.File {
			return strings.Compare(a.File, b.File)
		}
		return slices.Compare([]int{a.Line, a.Column}, []int{b.Line, b.Column})
	})
	return slices.CompactFunc(list, func(a, b *diag.Error) bool { return *a == *b })
}

func (l *loader) path(name *node) string {
	if filepath.IsAbs(name.text) {
		return name.text
	}
	return filepath.Join(l.dir, filepath.FromSlash(name.text))
}

func (l *loader) readFile(name *node) (diag.Source, bool) {
	if !l.isText(name) {
		return diag.Source{}, false
	}
	src, err := diag.ReadFile(l.path(name))
	if err != nil {
		l.cannotRead(name, err)
	}
	return src, err == nil
}

func (l *loader) cannotRead(name *node, err error) {
	l.fail(name, "cannot read %s: %v", l.path(name), withoutPath(err))
}

func withoutPath(err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		return onPath.Err
	}
	return err
}
