package calibrate

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// Link is the line between this process and a site. Its latency is a round trip.
type Link struct {
	Site string
	catalog.Link
}

const (
	pings      = 25
	transfers  = 3
	probeWidth = 1000
	// A transfer grows until it takes longTransfer beyond a few round trips, or has mostProbeRows.
	longTransfer  = 50 * time.Millisecond
	mostProbeRows = 16384
)

// MeasureLinks measures the link to each site that is a server. Embedded sites and SQLite files have none.
func (c *Calibrator) MeasureLinks(ctx context.Context) error {
	c.links = nil
	for _, s := range c.config.Catalog.Sites {
		dsn, err := s.ExpandDSN()
		if err != nil {
			return err
		}
		if !site.IsServer(dsn) {
			continue
		}
		link, err := c.measureLink(ctx, dsn)
		if err != nil {
			return fmt.Errorf("site %s: its link cannot be measured: %w", s.Name, err)
		}
		c.links = append(c.links, Link{s.Name, link})
	}
	return nil
}

func (c *Calibrator) measureLink(ctx context.Context, dsn string) (link catalog.Link, err error) {
	ctx, cancel := c.limited(ctx)
	defer cancel()
	conn, err := site.Open(ctx, dsn, site.Read)
	if err != nil {
		return link, err
	}
	defer conn.Close()
	trip, err := quickest(ctx, conn, "SELECT ''", pings)
	if err != nil {
		return link, err
	}
	// A product of small tables is a series that any database can make.
	const four = "(SELECT 1 AS n UNION SELECT 2 UNION SELECT 3 UNION SELECT 4) t"
	factors := []string{four}
	for rows := 16; ; rows *= 4 {
		factors = append(factors, fmt.Sprint(four, rows))
		took, err := quickest(ctx, conn, fmt.Sprintf("SELECT repeat('x', %d) FROM %s", probeWidth, strings.Join(factors, ",")), transfers)
		if err != nil {
			return link, err
		}
		if took > longTransfer+4*trip || rows >= mostProbeRows {
			return catalog.Link{Latency: trip.Seconds(), Bandwidth: float64(rows*probeWidth) / max(took-trip, trip).Seconds()}, nil
		}
	}
}

// quickest gives the least time in which a query's rows were read.
func quickest(ctx context.Context, conn site.Conn, sql string, tries int) (time.Duration, error) {
	least := time.Duration(math.MaxInt64)
	for range tries {
		start := time.Now()
		if err := conn.Query(ctx, sql, []algebra.Type{algebra.Text}, func([]algebra.Datum) error { return nil }); err != nil {
			return 0, err
		}
		least = min(least, max(time.Since(start), time.Microsecond))
	}
	return least, nil
}
