package rewriting

import (
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/planwright/planwright/cmd/planwright/internal/report"
)

// diffWindow is about how many bytes of a file are compared at a time.
const diffWindow = 64 << 10

// differ prints a unified diff for each file, and for each record of JSON Lines.
type differ struct {
	out    io.Writer
	name   string
	headed bool
	// before and after are the text that is not yet compared; the counts are of the lines that came before it.
	before, after           strings.Builder
	linesBefore, linesAfter int
}

func (d *differ) write(r *report.Rewrite) error {
	before, after := r.Item.Source.Text, r.Text
	if r.Item.Record != "" {
		before, after = endLine(before), endLine(after)
	}
	if r.Item.First || r.Item.Record != "" {
		if err := d.compare(); err != nil {
			return err
		}
		*d = differ{out: d.out, name: r.Item.Source.Name}
	} else if end := strings.IndexByte(before, '\n') + 1; d.before.Len() > diffWindow && end > 0 && strings.HasPrefix(after, before[:end]) {
		// A window ends where a line does on both sides.
		d.before.WriteString(before[:end])
		d.after.WriteString(before[:end])
		before, after = before[end:], after[end:]
		if err := d.compare(); err != nil {
			return err
		}
	}
	d.before.WriteString(before)
	d.after.WriteString(after)
	return nil
}

func (d *differ) compare() error {
	before, after := d.before.String(), d.after.String()
	diff, err := udiff.ToUnifiedDiff(d.name, d.name, before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return err
	}
	for _, hunk := range diff.Hunks {
		hunk.FromLine += d.linesBefore
		hunk.ToLine += d.linesAfter
	}
	text := diff.String()
	if d.headed {
		text = strings.TrimPrefix(text, "--- "+d.name+"\n+++ "+d.name+"\n")
	}
	d.headed = d.headed || text != ""
	d.linesBefore += strings.Count(before, "\n")
	d.linesAfter += strings.Count(after, "\n")
	d.before.Reset()
	d.after.Reset()
	_, err = io.WriteString(d.out, text)
	return err
}

func (d *differ) close(bool) error { return d.compare() }
