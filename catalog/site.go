package catalog

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Site is a place that stores fragments and does work.
type Site struct {
	Name string
	// DSN is as the file has it, with any ${VAR} in place, and "" for an embedded database. It may hold a password.
	DSN string
	// Dialect is nil unless the catalog names another than that of the DSN.
	Dialect *sqlgen.Dialect
	// Locale is what the catalog has recorded of its database.
	Locale algebra.Locale
	// Speed is relative to a site of speed 1, which is the default.
	Speed  float64
	Cannot Limits
	// Custom holds a user's own figures, which a model reads by name.
	Custom map[string]float64
}

// String gives the name alone, so that printing a site never shows a password.
func (s Site) String() string { return s.Name }

var variableReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`) })

// ExpandDSN gives the DSN with each ${VAR} replaced by that environment variable, which must be set and not empty.
// Any other dollar sign stands for itself.
func (s *Site) ExpandDSN() (string, error) {
	var err error
	dsn := variableReference().ReplaceAllStringFunc(s.DSN, func(reference string) string {
		name := reference[len("${") : len(reference)-len("}")]
		value := os.Getenv(name)
		if value == "" && err == nil {
			err = fmt.Errorf("site %s: its dsn needs the environment variable %s, which is not set", s.Name, name)
		}
		return value
	})
	if err != nil {
		return "", err
	}
	return dsn, nil
}

// Limits is a set of things that a site cannot do.
type Limits uint8

// The limits.
const (
	Receive   Limits = 1 << iota // take in rows from another site
	Join                         // join two relations
	Aggregate                    // group and aggregate
	Optimize                     // choose an order and methods for the SQL that it is sent
)

// limitNames are in the order of the bits.
var limitNames = []string{"receive", "join", "aggregate", "optimize"}

// Has reports whether l has any of the limits of m.
func (l Limits) Has(m Limits) bool { return l&m != 0 }

// String spells the limits as a catalog does.
func (l Limits) String() string {
	var names []string
	for bit, name := range limitNames {
		if l.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Link is the line between two sites. A figure that the file leaves out is [algebra.Unstated].
type Link struct {
	Latency   float64 // seconds a message
	Bandwidth float64 // bytes a second
}

// Network says how sites reach each other.
type Network struct {
	// Via is the site that every shipment passes through, or "" if sites reach each other directly.
	Via string
	// Default is the line between sites that have none of their own.
	Default Link
	links   map[[2]string]Link
	// custom has the user's own figures of each link, and under no names those of the default.
	custom map[[2]string]map[string]float64
}

// Link gives the direct line from one site to another, whether or not [Network.Via] lets shipments take it.
func (c *Catalog) Link(from, to string) Link {
	if link, ok := c.Network.links[[2]string{from, to}]; ok {
		return link
	}
	return c.Network.Default
}

// LinkCustom gives a user's own figures of the line from one site to another. The caller must not change them.
func (c *Catalog) LinkCustom(from, to string) map[string]float64 {
	if figures, ok := c.Network.custom[[2]string{from, to}]; ok {
		return figures
	}
	return c.Network.custom[[2]string{}]
}
