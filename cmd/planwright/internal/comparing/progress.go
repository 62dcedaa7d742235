package comparing

import (
	"io"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/report"
)

// progress is a bar of the queries done. It ignores errors: a bar that cannot be drawn is no reason to stop.
type progress struct{ bar *progressbar.ProgressBar }

// startProgress shows a bar if there is a terminal for it, and has the command's messages clear it first.
func startProgress(cmd *cobra.Command, queries int) progress {
	screen := cmd.ErrOrStderr()
	if queries == 0 || report.StyleFor(screen).Width == 0 {
		return progress{}
	}
	p := progress{progressbar.NewOptions(queries, progressbar.OptionSetWriter(screen), progressbar.OptionSetWidth(30),
		progressbar.OptionSetDescription("queries"), progressbar.OptionShowCount(), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish())}
	cmd.SetErr(clearing{p, screen})
	return p
}

func (p progress) advance() {
	if p.bar != nil {
		_ = p.bar.Add(1)
	}
}

func (p progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// clearing takes the bar off the screen before it writes.
type clearing struct {
	progress
	out io.Writer
}

func (c clearing) Write(text []byte) (int, error) {
	c.clear()
	return c.out.Write(text)
}
