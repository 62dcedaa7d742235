package migrations

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/diag"
)

const maxFiles = 100_000

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	flywayName  = pattern(`^([VvUB])(\d+(?:[._]\d+)*)(?:__.*)?\.(?i:sql)$`)
	goesDown    = pattern(`(?i)(^|[/.])(down|undo|rollback)\.sql$|\d\.undo\.|(^|/)(down|revert|verify)/`)
	pairedDown  = pattern(`(?i)([-_])down(\.sql)$`)
	datedFolder = pattern(`^(\d{4})-(\d\d)-(\d\d)-(\d{6})`)
	hasVersion  = pattern(`(^|/)[vV]?\d`)
	versionPart = pattern(`\d+|[^\d]+`)
	// A mark is that of goose, dbmate, sql-migrate, Play, tern or MyBatis.
	sectionMark = pattern(`(?i)^\s*(?:--+|#)[-\s]*(?:(?:\+goose\s+|migrate:|\+migrate\s+|!)(up|down|statementend)s?\b|(create above / drop below|//\s*@undo))`)
)

// file is a script, with its path below the folder.
type file struct {
	path string
	// version is nil if it has none.
	version    []string
	repeatable bool
	baseline   bool
}

// Read gives the scripts of a folder and of those below it, in order, with warnings about any that it leaves out.
func Read(folder string) (scripts []diag.Source, warnings diag.List, err error) {
	paths, err := find(folder)
	if err != nil {
		return nil, nil, err
	}
	files, unordered := inOrder(paths)
	if len(files) == 0 {
		return nil, nil, fmt.Errorf("%s has no .sql file that migrates up", folder)
	}
	for _, f := range unordered {
		warnings = append(warnings, &diag.Error{
			File: filepath.Join(folder, f.path), Message: "the file is passed over: its name has no version, as the migrations beside it have", Warning: true,
		})
	}
	for _, f := range files {
		script, err := diag.ReadFile(filepath.Join(folder, f.path))
		if err != nil {
			return nil, nil, err
		}
		script.Text = upwards(script.Text)
		scripts = append(scripts, script, diag.Source{Name: script.Name, Text: "DISCARD TEMP"}) // it may have a session of its own
	}
	return scripts, warnings, nil
}

func find(folder string) (paths []string, err error) {
	seen := 0
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case seen > maxFiles:
			return fmt.Errorf("%s has more than the limit of %d files", folder, maxFiles)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && strings.EqualFold(path.Ext(name), ".sql"):
			paths = append(paths, name)
		}
		return nil
	})
	slices.Sort(paths)
	return paths, err
}

// inOrder picks the scripts that go up from sorted paths. Where some have versions, those that have none are set apart.
func inOrder(paths []string) (files, unordered []file) {
	for _, name := range paths {
		f := file{path: name, repeatable: strings.HasPrefix(path.Base(name), "R__")}
		up := pairedDown().ReplaceAllString(name, "${1}up$2")
		_, hasUp := slices.BinarySearch(paths, up)
		switch flyway := flywayName().FindStringSubmatch(path.Base(name)); {
		case flyway != nil && flyway[1] == "U", flyway == nil && (goesDown().MatchString(name) || up != name && hasUp):
			continue
		case flyway != nil:
			f.version, f.baseline = strings.FieldsFunc(flyway[2], func(r rune) bool { return r == '.' || r == '_' }), flyway[1] == "B"
		case f.repeatable:
			f.version = []string{path.Base(name)}
		case hasVersion().MatchString(name):
			f.version = versionPart().FindAllString(datedFolder().ReplaceAllString(name, "$1$2$3$4"), -1)
		default:
			unordered = append(unordered, f)
			continue
		}
		files = append(files, f)
	}
	if !slices.ContainsFunc(files, func(f file) bool { return !f.repeatable }) {
		return append(unordered, files...), nil
	}
	slices.SortStableFunc(files, func(a, b file) int {
		return cmp.Or(compareFlags(a.repeatable, b.repeatable), slices.CompareFunc(a.version, b.version, compareParts), compareFlags(a.baseline, b.baseline))
	})
	for i, f := range slices.Backward(files) {
		if f.baseline { // it stands for all before it
			return files[i:], unordered
		}
	}
	return files, unordered
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// compareParts compares numbers of any length by value, and the rest as text.
func compareParts(a, b string) int {
	if strings.Trim(a+b, "0123456789") != "" {
		return strings.Compare(a, b)
	}
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(len(a)-len(b), strings.Compare(a, b))
}

// upwards empties the lines that undo a script, so that the others keep their numbers.
func upwards(script string) string {
	var b strings.Builder
	down := false
	for script != "" {
		length := strings.IndexAny(script, "\r\n")
		if length < 0 {
			length = len(script)
		}
		line, next := script[:length], min(length+1, len(script))
		var mark []string
		if start := strings.TrimSpace(line); strings.HasPrefix(start, "--") || strings.HasPrefix(start, "#") {
			mark = sectionMark().FindStringSubmatch(line)
		}
		switch {
		case mark != nil:
			if !strings.EqualFold(mark[1], "statementend") {
				down = !strings.EqualFold(mark[1], "up")
			}
			b.WriteString(";") // a mark ends a statement
		case !down:
			b.WriteString(line)
		}
		b.WriteString(script[length:next])
		script = script[next:]
	}
	return b.String()
}
