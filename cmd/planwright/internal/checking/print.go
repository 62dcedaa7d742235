package checking

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/algebra"
)

// Passes reports whether the file has no mistake, nor, if strict, a warning.
func (f *File) Passes(strict bool) bool {
	return f.Findings.Err() == nil && (!strict || len(f.Findings) == 0)
}

// Text gives the findings, a line that sums them up, and the verdict on each fragmentation.
func (f *File) Text() string {
	var b strings.Builder
	warnings := 0
	for _, finding := range f.Findings {
		if fmt.Fprintln(&b, finding); finding.Warning {
			warnings++
		}
	}
	var summary []string
	if mistakes := len(f.Findings) - warnings; mistakes > 0 {
		summary = append(summary, counted(mistakes, "mistake"))
	} else {
		summary = append(summary, "ok")
	}
	if warnings > 0 {
		summary = append(summary, counted(warnings, "warning"))
	}
	if f.Rules > 0 {
		summary = append(summary, counted(f.Rules, "rule"))
	}
	if f.Policies > 0 {
		summary = append(summary, counted(f.Policies, "policy"))
	}
	if f.Lints > 0 {
		summary = append(summary, counted(f.Lints, "lint"))
	}
	if f.Examples > 0 {
		summary = append(summary, fmt.Sprintf("%d of %s held", f.Held, counted(f.Examples, "example")))
	}
	fmt.Fprintf(&b, "%s: %s\n", f.Path, strings.Join(summary, ", "))
	for _, cut := range f.Fragmentations {
		fmt.Fprintf(&b, "  %s (%s, %s): %s, %s, %s", tableName(cut.Table), cutKind(cut.Table), counted(len(cut.Table.Fragments), "fragment"),
			worded(cut.Complete, "complete"), worded(cut.Disjoint, "disjoint"), worded(cut.Reconstructible, "reconstructible"))
		if cut.Trusted {
			b.WriteString(", as the databases see to it")
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func counted(n int, noun string) string { return english.Plural(n, noun, "") }

func worded(v catalog.Verdict, property string) string {
	return map[catalog.Verdict]string{catalog.Unknown: "perhaps not ", catalog.No: "NOT "}[v] + property
}

func tableName(t *algebra.Table) string {
	if t.Schema == "" || t.Schema == "public" {
		return t.Name
	}
	return t.Schema + "." + t.Name
}

func cutKind(t *algebra.Table) string {
	some := func(is func(*algebra.Fragment) bool) bool { return slices.ContainsFunc(t.Fragments, is) }
	vertical := some(func(f *algebra.Fragment) bool { return len(f.Columns) < len(t.Columns) })
	derived := some(func(f *algebra.Fragment) bool { return f.Follows != nil })
	switch {
	case vertical && (derived || some(func(f *algebra.Fragment) bool { return len(f.Where) > 0 })):
		return "hybrid"
	case vertical:
		return "vertical"
	case derived:
		return "derived"
	}
	return "horizontal"
}

type fileRecord struct {
	ID             string                `json:"id"`
	Kind           Kind                  `json:"kind"`
	OK             bool                  `json:"ok"`
	Findings       []findingRecord       `json:"findings"`
	Fragmentations []fragmentationRecord `json:"fragmentations,omitzero"`
	*packRecord
}

type packRecord struct {
	Rules    int `json:"rules"`
	Examples int `json:"examples"`
	Held     int `json:"held"`
	Policies int `json:"policies,omitzero"`
	Lints    int `json:"lints,omitzero"`
}

type findingRecord struct {
	Severity string `json:"severity"`
	Message  string `json:"message"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Hint     string `json:"hint,omitempty"`
}

type fragmentationRecord struct {
	Table           string `json:"table"`
	Kind            string `json:"kind"`
	Fragments       int    `json:"fragments"`
	Complete        string `json:"complete"`
	Disjoint        string `json:"disjoint"`
	Reconstructible string `json:"reconstructible"`
	Trusted         bool   `json:"trusted,omitempty"`
}

// JSON gives the same as [File.Text], as one line.
func (f *File) JSON(strict bool) (string, error) {
	record := fileRecord{ID: f.Path, Kind: f.Kind, OK: f.Passes(strict), Findings: []findingRecord{}}
	for _, e := range f.Findings {
		severity := "error"
		if e.Warning {
			severity = "warning"
		}
		record.Findings = append(record.Findings, findingRecord{severity, e.Message, e.File, e.Line, e.Column, e.Hint})
	}
	if f.Kind == Rules {
		record.packRecord = &packRecord{f.Rules, f.Examples, f.Held, f.Policies, f.Lints}
	}
	if f.Kind == Catalog {
		record.Fragmentations = []fragmentationRecord{}
	}
	for _, cut := range f.Fragmentations {
		record.Fragmentations = append(record.Fragmentations, fragmentationRecord{
			tableName(cut.Table), cutKind(cut.Table), len(cut.Table.Fragments),
			cut.Complete.String(), cut.Disjoint.String(), cut.Reconstructible.String(), cut.Trusted,
		})
	}
	return report.Line(record)
}
