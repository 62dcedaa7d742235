package main

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/planwright/planwright/catalog/site/pgtest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"planwright": main}) }

// TestScripts runs the command as a user does. Beside testscript's own commands, "status N ARGS…" runs planwright and
// checks its exit status.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": checkStatus},
	})
}

func checkStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := allWell
	var exit *exec.ExitError
	if err := ts.Exec("planwright", args[1:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// TestServerScripts gives the scripts an empty PostgreSQL database as $DSN.
func TestServerScripts(t *testing.T) {
	server := pgtest.Start(t)
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/server",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": checkStatus},
		Setup: func(env *testscript.Env) error {
			env.Setenv("DSN", server.Database(t))
			return nil
		},
	})
}

func TestEachHelpHasAnExample(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}
