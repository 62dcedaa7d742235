package rules

import "github.com/planwright/planwright/dsl/diag"

// StandardSources gives the text of each embedded pack.
func StandardSources() (sources []diag.Source) {
	for _, file := range standardFiles() {
		sources = append(sources, file.Source)
	}
	return sources
}
