package measuring

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter/run"
)

// Meter measures one statement at a time, so that none disturbs another's times.
type Meter struct {
	On     bool
	limit  time.Duration
	values []string

	mutex sync.Mutex
	dsn   string
	conn  site.Conn // nil until it is needed again, if it has failed
}

// AddFlags declares --measure and the flags that go with it.
func (m *Meter) AddFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&m.On, "measure", false, "run both texts of a query on PostgreSQL, and keep the rewrite only if it is faster")
	flags.DurationVar(&m.limit, "time-limit", 10*time.Second, "with --measure, stop each run after this `TIME`")
	flags.StringArrayVar(&m.values, "param", nil, "with --measure, the `VALUE` of each parameter in order, or NAME=VALUE for a named one; "+run.NullParam+" is NULL")
}

// Start connects to the catalog's PostgreSQL, if the meter is on.
func (m *Meter) Start(ctx context.Context, c *catalog.Catalog) error {
	const longest = 24 * time.Hour
	switch {
	case !m.On && m.values != nil:
		return errors.New("--param is for --measure")
	case !m.On:
		return nil
	case m.limit < time.Millisecond || m.limit > longest:
		return errors.New("--time-limit must be from 1ms to 24h")
	}
	at, err := serverOf(c)
	if err != nil {
		return err
	}
	if m.dsn, err = at.ExpandDSN(); err != nil {
		return err
	}
	if !site.DialectOf(m.dsn).IsSource() {
		return fmt.Errorf("--measure needs PostgreSQL, and site %s is %s", at.Name, site.DialectOf(m.dsn))
	}
	if err := m.connect(ctx); err != nil {
		return fmt.Errorf("site %s: %w", at.Name, err)
	}
	return nil
}

// serverOf gives the only site that has a database, or else the one where results are wanted.
func serverOf(c *catalog.Catalog) (*catalog.Site, error) {
	sites := slices.DeleteFunc(slices.Clone(c.Sites), func(s *catalog.Site) bool { return s.DSN == "" })
	switch {
	case len(sites) == 0:
		return nil, fmt.Errorf("--measure needs a PostgreSQL database: give one with --site %s=DSN", c.Sites[0].Name)
	case len(sites) == 1:
		return sites[0], nil
	case slices.Contains(sites, c.Site(c.Result)):
		return c.Site(c.Result), nil
	}
	return nil, errors.New("--measure runs on one database, and several sites have one: name it as the catalog's `result`")
}

func (m *Meter) connect(ctx context.Context) error {
	conn, err := site.Open(ctx, m.dsn, site.Read)
	if err != nil {
		return err
	}
	if zoned, has := conn.(site.Zoned); has { // as the application's sessions have it
		zoned.SetTimeZone(zoned.TimeZone())
	}
	m.conn = conn
	return nil
}

// Close ends the session.
func (m *Meter) Close() {
	if m.conn != nil {
		_ = m.conn.Close() // nothing was written
		m.conn = nil
	}
}

// Measure judges a rewrite. Each text is one statement. The error is for a server that cannot be used.
func (m *Meter) Measure(ctx context.Context, style sql.Placeholders, original, rewritten string) (report.Measurement, error) {
	var queries [2]*query
	for i, text := range []string{original, rewritten} {
		var err error
		if queries[i], err = m.read(style, text); err != nil {
			return report.Measurement{Verdict: report.NotRun, Reason: err.Error()}, nil //nolint:nilerr // it is the verdict
		}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.conn == nil {
		if err := m.connect(ctx); err != nil {
			return report.Measurement{}, fmt.Errorf("--measure: %w", err)
		}
	}
	t := &trial{conn: m.conn, limit: m.limit, queries: queries}
	result, err := t.run(ctx)
	if err != nil {
		m.Close()
		return result, fmt.Errorf("--measure: %w", err)
	}
	return result, nil
}

func (m *Meter) read(style sql.Placeholders, text string) (*query, error) {
	numbered, err := style.Number(diag.Source{Text: text})
	if err != nil {
		return nil, err
	}
	return readQuery(numbered.Source.Text, func(number int) (string, error) { return m.value(numbered.Argument(number)) })
}

// value goes by the argument, since the two texts of a query may number their placeholders differently.
func (m *Meter) value(name string, place int) (string, error) {
	if name != "" {
		for _, given := range slices.Backward(m.values) {
			if value, is := strings.CutPrefix(given, name+"="); is {
				return value, nil
			}
		}
		return "", fmt.Errorf("its parameter %s has no value; give one with --param %[1]s=VALUE", name)
	} else if place < 1 || place > len(m.values) {
		return "", errors.New("it has parameters without values; give one --param VALUE for each, in order")
	}
	return m.values[place-1], nil
}
