// Planwright finds the cheapest way to answer SQL queries over data that is spread across sites.
//
// Each command has a file here that declares its flags and wires together the packages under internal: setup turns
// flags into an optimizer, input finds the queries, batch works through them, and report prints the results.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/dsl/diag"
)

// Exit statuses.
const (
	allWell     = 0
	someFailed  = 1
	cannotStart = 2
	interrupted = 130
	readerLeft  = 141
)

const timeToCleanUp = 5 * time.Second

// workError is the failure of a command that did start, such as a bad row or a site that is down.
type workError struct{ error }

func main() { os.Exit(execute()) }

func execute() int {
	if os.Getenv("GOGC") == "" {
		defer runtime.KeepAlive(tuneCollector())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal lets work in hand clean up. The second ends the process, as does a wait for a reader that has stalled.
	defer context.AfterFunc(ctx, func() {
		stop()
		time.AfterFunc(timeToCleanUp, func() { os.Exit(interrupted) })
	})()

	err := batch.Guard(func() error { return rootCommand().ExecuteContext(ctx) })
	var failure *batch.Failure
	switch {
	case err == nil:
		return allWell
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "interrupted")
		return interrupted
	case errors.Is(err, syscall.EPIPE) && errors.As(err, new(*fs.PathError)): // of the output, and not of a socket
		return readerLeft
	case errors.As(err, new(workError)):
		complain(err)
		return someFailed
	case errors.As(err, &failure):
		if failure.Total > 1 {
			fmt.Fprintln(os.Stderr, failure)
		}
		return someFailed
	}
	complain(err)
	return cannotStart
}

// complain prints an error. One that quotes an argument may be quoting a DSN that was given in the wrong place.
func complain(err error) {
	message := err.Error()
	for _, arg := range os.Args[1:] {
		if strings.HasPrefix(arg, "-") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		for _, quoted := range []string{arg, strconv.Quote(arg)} {
			message = strings.ReplaceAll(message, quoted, diag.HidePasswords(quoted))
		}
	}
	fmt.Fprintln(os.Stderr, message)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "planwright",
		Short: "Find the cheapest way to answer SQL queries over data spread across sites",
		Example: `  planwright init shop
  planwright optimize shop/query.sql -c shop/catalog.yaml`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(
		analyzeCommand(),
		benchmarkCommand(),
		calibrateCommand(),
		checkCommand(),
		compareCommand(),
		costCommand(),
		countCommand(),
		fmtCommand(),
		importCommand(),
		initCommand(),
		lintCommand(),
		loadCommand(),
		lspCommand(),
		optimizeCommand(),
		playgroundCommand(),
		rewriteCommand(),
		rulesCommand(),
		runCommand(),
		verifyCommand(),
	)
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(planwright completion bash)"
	}
	return root
}

func flagError(cmd *cobra.Command, err error) error {
	if unknown := (*pflag.NotExistError)(nil); errors.As(err, &unknown) {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near := diag.Closest(unknown.GetSpecifiedName(), names); near != "" {
			return fmt.Errorf("%w\ndid you mean --%s?", err, near)
		}
	}
	return fmt.Errorf("%w\nsee \"%s --help\"", err, cmd.CommandPath())
}

// release is set by the linker in a release's archives. Any other build has the version that Go gives it: a tag, or a commit.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); release != "" {
		return release
	} else if ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
