package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/planwright/planwright/catalog/fill"
)

// Stored lists the fragments that sites were given.
func Stored(w io.Writer, format string, stored []fill.Stored) error {
	if format == JSON {
		type record struct {
			Site     string `json:"site"`
			Fragment string `json:"fragment"`
			Rows     int    `json:"rows"`
		}
		for _, s := range stored {
			if err := json.NewEncoder(w).Encode(record{s.Site, s.Fragment.Name, s.Rows}); err != nil {
				return err
			}
		}
		return nil
	}
	lines := []string{"site\tfragment\trows"}
	for _, s := range stored {
		lines = append(lines, fmt.Sprintf("%s\t%s\t%d", s.Site, s.Fragment.Name, s.Rows))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return table.Flush()
}
