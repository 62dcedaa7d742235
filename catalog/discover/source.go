package discover

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// Source is a database that becomes a site. It has a DSN or a Dump.
type Source struct {
	Site string
	// DSN reaches a live database, and may hold ${VAR}.
	DSN string
	// Dump is the path of pg_dump's plain output.
	Dump string
}

// ParseSource reads [NAME=]DSN or [NAME=]FILE. Without a name, the site has that of its database or file.
func ParseSource(text string) (Source, error) {
	var s Source
	keywords := []string{"host", "hostaddr", "port", "dbname", "user", "password", "service", "sslmode"}
	if name, rest, named := strings.Cut(text, "="); named && regexp.MustCompile(`^[\pL_][\pL\d_-]*$`).MatchString(name) && !slices.Contains(keywords, name) {
		s.Site, text = name, rest
	}
	expanded, err := (&catalog.Site{Name: s.Site, DSN: text}).ExpandDSN()
	if err != nil {
		return s, err
	}
	_, missing := os.Stat(expanded)
	name := strings.TrimSuffix(filepath.Base(expanded), filepath.Ext(expanded))
	switch {
	case text == "":
		return s, errors.New("a source is empty: expected a DSN, an SQLite file or a dump")
	case missing == nil && !startsWith(expanded, "SQLite format 3"):
		s.Dump = expanded
	case missing == nil || !site.IsServer(expanded):
		if s.DSN = text; expanded == text {
			// The catalog will be read from other folders.
			path, err := filepath.Abs(strings.TrimPrefix(strings.TrimPrefix(text, "sqlite:"), "//"))
			if err != nil {
				return s, err
			}
			s.DSN = "sqlite:" + path
		}
		name = strings.TrimPrefix(name, "sqlite:")
	case strings.ContainsAny(expanded, ":=@"):
		s.DSN, name = text, "db"
		if match := regexp.MustCompile(`^\w+://[^/]*/(\w+)(?:$|\?)|(?:^|\s)dbname=(\w+)`).FindStringSubmatch(expanded); match != nil {
			name = match[1] + match[2]
		}
	default:
		return s, fmt.Errorf("%s: there is no such file; a source is a DSN, an SQLite file or a dump", text)
	}
	if s.Site == "" {
		s.Site = identifier(name)
	}
	return s, nil
}

func startsWith(path, magic string) bool {
	// Reading from a pipe would use up what is read.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

// savedDSN is the DSN for the catalog. A variable stands for one that is unknown or may hold a password.
func (s Source) savedDSN() string {
	literal := regexp.MustCompile(`(?i)(:|password=)\$\{\w+\}([@&\s]|$)`).ReplaceAllString(s.DSN, "$2")
	if s.DSN == "" || site.IsServer(s.DSN) && regexp.MustCompile(`(?is)://.*:.*@|password|[?&][^=]*%`).MatchString(literal) {
		return "${" + strings.ToUpper(identifier(s.Site)) + "_DSN}"
	}
	return s.DSN
}

// describe gives a source's schema.
func (im *importer) describe(ctx context.Context, s Source) (diag.Source, error) {
	if s.Dump != "" {
		return describeDump(s.Dump)
	}
	conn, err := open(ctx, &catalog.Site{Name: s.Site, DSN: s.DSN})
	if err != nil {
		return diag.Source{}, err
	}
	defer conn.Close()
	d := diag.Source{Name: "site " + s.Site}
	if describer, ok := conn.(site.Describer); ok {
		d.Text, err = describer.Describe(ctx, func(note string) { im.notef("site %s: %s", s.Site, note) })
	} else {
		d.Text, err = describePostgres(ctx, conn)
	}
	if err != nil {
		return d, fmt.Errorf("site %s: %w", s.Site, err)
	}
	return d, nil
}

func describeDump(path string) (diag.Source, error) {
	if startsWith(path, "PGDMP") {
		return diag.Source{}, fmt.Errorf("%s is an archive; make it text with \"pg_restore --schema-only -f dump.sql\"", path)
	}
	script, err := diag.ReadFile(path)
	if err != nil {
		return diag.Source{}, err
	}
	if strings.ContainsRune(script.Text, 0) {
		return diag.Source{}, fmt.Errorf("%s is not plain text; if it is compressed, unpack it", path)
	}
	created := regexp.MustCompile(`(?m)^CREATE DATABASE .*`).FindAllString(script.Text, 2)
	if len(created) > 1 {
		return diag.Source{}, fmt.Errorf("%s holds several databases; dump each to a file of its own", path)
	}
	return script, nil
}

func open(ctx context.Context, s *catalog.Site) (site.Conn, error) {
	dsn, err := s.ExpandDSN()
	if err != nil {
		return nil, err
	}
	conn, err := site.Open(ctx, dsn, site.Read)
	if err != nil {
		return nil, fmt.Errorf("site %s: %w", s.Name, err)
	}
	return conn, nil
}

// texts gives a small result whole, with NULL as "".
func texts(ctx context.Context, conn site.Conn, width int, query string) (rows [][]string, err error) {
	err = conn.Query(ctx, query, slices.Repeat([]algebra.Type{algebra.Text}, width), func(row []algebra.Datum) error {
		fields := make([]string, width)
		for i, value := range row {
			fields[i] = value.Text
		}
		rows = append(rows, fields)
		return nil
	})
	return rows, err
}
