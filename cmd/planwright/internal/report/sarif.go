package report

import (
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/rules"
)

// SARIF is the value of --format for the Static Analysis Results Interchange Format, version 2.1.0.
const SARIF = "sarif"

// SARIFLog gathers one run of the lints. A statement that cannot be read is a notification, and makes the run unsuccessful.
type SARIFLog struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations [1]struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifResult `json:"toolExecutionNotifications,omitempty"`
	} `json:"invocations"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
}

type sarifResult struct {
	Rule      string          `json:"ruleId,omitempty"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region,omitzero"`
	} `json:"physicalLocation,omitzero"`
	Logical []sarifName `json:"logicalLocations,omitempty"`
}

type sarifName struct {
	Name string `json:"name"`
}

type sarifRegion struct {
	Line      int `json:"startLine"`
	Column    int `json:"startColumn,omitzero"`
	EndLine   int `json:"endLine,omitzero"`
	EndColumn int `json:"endColumn,omitzero"`
}

// NewSARIFLog gives a log that describes the lints that are enabled.
func NewSARIFLog(version string, lints []*rules.Rule) *SARIFLog {
	log := &SARIFLog{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &log.Tool.Driver
	driver.Name, driver.Version, driver.Rules, log.Invocations[0].Successful = "planwright", version, []sarifRule{}, true
	for _, lint := range lints {
		if !lint.Disabled && !slices.ContainsFunc(driver.Rules, func(r sarifRule) bool { return r.ID == lint.Name }) {
			doc := cmp.Or(strings.Join(strings.Fields(lint.Doc), " "), lint.Name)
			driver.Rules = append(driver.Rules, sarifRule{lint.Name, sarifText{firstSentence(doc)}, sarifText{doc}})
		}
	}
	return log
}

// Add takes in what was found in an item.
func (log *SARIFLog) Add(l *Lint) {
	for _, f := range l.Findings {
		at := sarifLocations(l.Item, sarifRegion{f.Line, f.Column, f.EndLine, f.EndColumn})
		log.Results = append(log.Results, sarifResult{f.Rule, "warning", sarifText{f.Message}, at})
	}
	run := &log.Invocations[0]
	for _, warning := range l.Warnings {
		run.Notifications = append(run.Notifications, sarifResult{"", "warning", sarifText{warning}, sarifLocations(l.Item, sarifRegion{})})
	}
	if l.Err != nil {
		fields, region := newErrorFields(l.Err), sarifRegion{}
		if fields.File == l.Item.Path {
			region = sarifRegion{Line: fields.Line, Column: fields.Column}
		}
		run.Successful = false
		run.Notifications = append(run.Notifications, sarifResult{"", "error", sarifText{fields.Message}, sarifLocations(l.Item, region)})
	}
}

// sarifLocations names an item by its id where the region is no place in a file.
func sarifLocations(item input.Item, region sarifRegion) []sarifLocation {
	var at sarifLocation
	if filepath.IsAbs(item.Path) {
		at.Physical.Artifact.URI = uri.File(item.Path).String()
	} else if item.Path != "" {
		at.Physical.Artifact.URI = (&url.URL{Path: filepath.ToSlash(filepath.Clean(item.Path))}).String()
	}
	if item.Path != "" && item.Record == "" {
		at.Physical.Region = region
	} else {
		at.Logical = []sarifName{{item.ID}}
	}
	return []sarifLocation{at}
}

// Write prints the log.
func (log *SARIFLog) Write(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Schema  string      `json:"$schema"`
		Version string      `json:"version"`
		Runs    []*SARIFLog `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []*SARIFLog{log}})
}
