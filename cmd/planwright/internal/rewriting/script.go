package rewriting

import (
	"io"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// records prints a line of JSON for each statement.
type records struct{ out io.Writer }

func (s records) write(r *report.Rewrite) (err error) {
	if !r.Item.Blank {
		_, err = io.WriteString(s.out, r.Record())
	}
	return err
}

func (records) close(bool) error { return nil }

// script prints all the inputs as one script.
type script struct {
	out io.Writer
	// titled puts each file under its path.
	titled bool
	// held is the latest text, which needs a semicolon if another file or record follows.
	held string
}

func (s *script) write(r *report.Rewrite) error {
	item := r.Item
	text := s.held
	if text != "" && (item.First || item.Record != "") {
		text = endLine(terminated(text)) + "\n"
	}
	switch s.held = r.Text; {
	case item.Record != "" && item.Err != nil:
		s.held = report.Comment(item.Record)
	case item.Record != "":
		s.held = report.Comment(item.ID) + terminated(r.Text)
	case item.First && s.titled:
		s.held = report.Comment(item.Path) + r.Text
	}
	_, err := io.WriteString(s.out, text)
	return err
}

func (s *script) close(bool) error {
	_, err := io.WriteString(s.out, endLine(s.held))
	return err
}

func terminated(text string) string {
	var b strings.Builder
	for _, statement := range sql.Split(diag.Source{Text: text}) {
		b.WriteString(statement.Terminated())
	}
	return b.String()
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
