package rewriting

import (
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
)

// redraw is the time between two drawings of the bar, and before the first.
const redraw = 100 * time.Millisecond

// progress is a bar of the bytes read, as the number of statements is not known ahead. Its zero value shows nothing.
type progress struct {
	bar   *progressbar.ProgressBar
	done  int64
	drawn time.Time
	shown bool
}

// progress gives a bar if there is a terminal for it that the results do not go to.
func (j *Job) progress(cmd *cobra.Command) *progress {
	prints := j.Diff || j.Batch.JSON || !j.writes() && !j.Check
	if j.Quiet || report.StyleFor(cmd.ErrOrStderr()).Width == 0 || prints && report.StyleFor(cmd.OutOrStdout()).Width > 0 {
		return &progress{}
	}
	var total int64
	for _, file := range j.Files {
		total += file.Size
	}
	if total == 0 {
		total = -1 // a spinner
	}
	bar := progressbar.NewOptions64(total, progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetWidth(30),
		progressbar.OptionSetSpinnerChangeInterval(0))
	return &progress{bar: bar, drawn: time.Now()}
}

// advance and clear ignore errors: a bar that cannot be drawn is no reason to stop.
func (p *progress) advance(item input.Item, statements int) {
	p.done += int64(max(len(item.Record), len(item.Source.Text)))
	if p.bar != nil && time.Since(p.drawn) >= redraw {
		p.drawn, p.shown = time.Now(), true
		p.bar.Describe(fmt.Sprintf("%d statements", statements))
		_ = p.bar.Set64(p.done)
	}
}

func (p *progress) clear() {
	if p.shown {
		p.shown = false
		_ = p.bar.Clear()
	}
}
