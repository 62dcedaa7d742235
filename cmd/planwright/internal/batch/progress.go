package batch

import (
	"io"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/report"
)

// Progress is a bar of the queries done. It ignores errors: a bar that cannot be drawn is no reason to stop.
type Progress struct{ bar *progressbar.ProgressBar }

// StartProgress shows a bar if there is a terminal for it, and has the command's messages clear it first. If results are
// printed as they come, it shows none on the screen that they go to.
func StartProgress(cmd *cobra.Command, queries int, printing bool) Progress {
	screen := cmd.ErrOrStderr()
	if queries == 0 || report.StyleFor(screen).Width == 0 || printing && report.StyleFor(cmd.OutOrStdout()).Width > 0 {
		return Progress{}
	}
	p := Progress{progressbar.NewOptions(queries, progressbar.OptionSetWriter(screen), progressbar.OptionSetWidth(30),
		progressbar.OptionSetDescription("queries"), progressbar.OptionShowCount(), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish())}
	cmd.SetErr(clearing{p, screen})
	return p
}

// Describe says what is being done.
func (p Progress) Describe(work string) {
	if p.bar != nil {
		p.bar.Describe(work)
	}
}

// Advance notes that a query is done.
func (p Progress) Advance() {
	if p.bar != nil {
		_ = p.bar.Add(1)
	}
}

// Clear takes the bar off the screen.
func (p Progress) Clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// clearing takes the bar off the screen before it writes.
type clearing struct {
	Progress
	out io.Writer
}

func (c clearing) Write(text []byte) (int, error) {
	c.Clear()
	return c.out.Write(text)
}
