package sqlgen

import (
	"embed"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// Dialect is the SQL of one kind of database, as a .dialect file states it.
type Dialect uint8

// The dialects that are shipped. [LoadDialect] gives others.
const (
	PostgreSQL Dialect = iota
	SQLite
	MySQL
	DuckDB
	Trino
)

//go:embed dialects/*.dialect
var shippedFiles embed.FS

var constantNames = []string{PostgreSQL: "postgresql", SQLite: "sqlite", MySQL: "mysql", DuckDB: "duckdb", Trino: "trino"}

// registry has the dialects that have been read. Those that have a constant are read at their first use.
var registry struct {
	sync.Mutex
	read  [math.MaxUint8 + 1]atomic.Pointer[dialect.Dialect]
	known map[string]Dialect // by the texts of their files
}

// Dialects lists the names of the dialects that are shipped.
func Dialects() (names []string) {
	files, _ := shippedFiles.ReadDir("dialects") // the folder is embedded
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".dialect"))
	}
	return names
}

// LoadDialect gives a shipped dialect by its name, or reads a file, whose path has a dot or a slash in it. A program
// can hold 256 dialects; a file that is read again unchanged counts once.
func LoadDialect(nameOrPath string) (Dialect, error) {
	if i := slices.Index(constantNames, nameOrPath); i >= 0 {
		return Dialect(i), nil
	}
	var texts strings.Builder
	open := func(from diag.Source, name string, isPath bool) (diag.Source, error) {
		src, err := openDialect(from, name, isPath)
		texts.WriteString(src.Text)
		return src, err
	}
	isPath := strings.ContainsAny(nameOrPath, `./\`)
	src, err := open(diag.Source{}, nameOrPath, isPath)
	if err != nil {
		return 0, err
	}
	read, err := dialect.Load(src, open)
	if err == nil && isPath {
		err = slices.Concat(read.Compile(), checkRewritten(read)).Err()
	}
	if err != nil {
		return 0, err
	}
	registry.Lock()
	defer registry.Unlock()
	if d, known := registry.known[texts.String()]; known {
		return d, nil
	}
	next := len(constantNames) + len(registry.known)
	if next == len(registry.read) {
		return 0, fmt.Errorf("a program can hold no more than %d dialects", len(registry.read))
	}
	if registry.known == nil {
		registry.known = map[string]Dialect{}
	}
	registry.known[texts.String()] = Dialect(next)
	registry.read[next].Store(read)
	return Dialect(next), nil
}

func openDialect(from diag.Source, name string, isPath bool) (diag.Source, error) {
	if isPath && filepath.IsAbs(name) {
		return diag.ReadFile(name)
	} else if isPath {
		return diag.ReadFile(filepath.Join(filepath.Dir(from.Name), name))
	}
	text, err := shippedFiles.ReadFile("dialects/" + name + ".dialect")
	if err != nil {
		message := fmt.Sprintf("there is no dialect %q: expected a .dialect file, or one of %s", name, strings.Join(Dialects(), ", "))
		return diag.Source{}, (&diag.Error{Message: message}).Suggest(name, Dialects())
	}
	return diag.Source{Name: name + ".dialect", Text: string(text)}, nil
}

// file gives what the dialect's file states.
func (d Dialect) file() *dialect.Dialect {
	if read := registry.read[d].Load(); read != nil {
		return read
	}
	src, err := openDialect(diag.Source{}, constantNames[d], false)
	if err != nil {
		panic(err)
	}
	read, err := dialect.Load(src, openDialect)
	if err != nil {
		panic(err) // a test reads each shipped file
	}
	registry.read[d].CompareAndSwap(nil, read)
	return registry.read[d].Load()
}

func (d Dialect) String() string {
	if int(d) < len(constantNames) {
		return constantNames[d]
	}
	return d.file().Name
}

// IsSource reports whether the dialect is the one that queries are written in, so that any query is valid as it stands.
func (d Dialect) IsSource() bool { return d == PostgreSQL }

// Has reports whether the dialect's `has` lines name a feature.
func (d Dialect) Has(feature string) bool { return d.file().HasNamed(feature) }

// Statement gives the dialect's `sql` line of some name, with arguments, which are SQL already, for $1, $2 and so on.
// If the line is not stated, the database has nothing of the kind to do.
func (d Dialect) Statement(name string, args ...string) (sql string, stated bool) {
	return d.file().Statement(name, args...)
}
