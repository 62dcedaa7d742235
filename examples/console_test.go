package examples

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/rules/verify"
)

var update = flag.Bool("update", false, "rewrite the output in console blocks")

const (
	root    = ".."
	elision = "..."
)

var (
	prompt = regexp.MustCompile(`^\$ (?:planwright|go run \./cmd/planwright|go run (\./examples/[\w-]+))( .*|)$`)
	saved  = regexp.MustCompile("(?m)^```\\w+ file=(\\S+)")
	word   = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"'])+`)
	quoted = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	// Costs are in seconds too, so only what follows the words for a measured time is passed over.
	timing = regexp.MustCompile(`(\b(?:in|took) |"ms": ?)[0-9][0-9.,e+-]*(?: ?(?:ns|µs|ms|s)\b)?`)
)

func TestConsoleBlocks(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "planwright.exe")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../cmd/planwright").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/README.md", "examples/*/README.md"} {
		pages, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, page := range pages {
			t.Run(strings.TrimPrefix(filepath.ToSlash(page), root+"/"), func(t *testing.T) {
				t.Parallel()
				checkPage(t, binary, page)
			})
		}
	}
}

func checkPage(t *testing.T, binary, page string) {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	folder := root
	if saved.Match(text) {
		folder = t.TempDir()
	}
	var written []string
	rest, inConsole, changed := splitLines(string(text)), false, false
	for len(rest) > 0 {
		line := rest[0]
		written, rest = append(written, line), rest[1:]
		if strings.HasPrefix(line, "```") {
			inConsole = line == "```console"
		}
		if file := saved.FindStringSubmatch(line); file != nil {
			content := strings.Join(rest[:slices.Index(rest, "```")], "\n") + "\n"
			if err := os.WriteFile(filepath.Join(folder, file[1]), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if !inConsole || !prompt.MatchString(line) {
			continue
		}
		for strings.HasSuffix(line, `\`) && len(rest) > 0 {
			line, written, rest = strings.TrimSuffix(line, `\`)+rest[0], append(written, rest[0]), rest[1:]
		}
		end := slices.IndexFunc(rest, func(l string) bool { return strings.HasPrefix(l, "$ ") || l == "```" })
		if end < 0 {
			t.Fatalf("the block of %q is never closed", line)
		}
		if _, err := verify.FindSolver("z3"); err != nil && strings.Contains(line, "--prove") && os.Getenv("PLANWRIGHT_REQUIRE_SOLVER") == "" {
			continue
		}
		want, got := rest[:end], run(t, binary, folder, line)
		switch {
		case matches(want, got):
		case *update:
			want, changed = elideLike(want, got), true
		default:
			t.Errorf("%s\ngot:\n%s\nwant (-update rewrites it):\n%s", line, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		written, rest = append(written, want...), rest[end:]
	}
	if changed {
		if err := os.WriteFile(page, []byte(strings.Join(written, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// run gives what a terminal would show. There is no shell: quotes group words, and that is all.
func run(t *testing.T, binary, folder, line string) []string {
	parts := prompt.FindStringSubmatch(line)
	args := word.FindAllString(parts[2], -1)
	if program := parts[1]; program != "" {
		binary, args = "go", append([]string{"run", program}, args...)
	}
	for i, arg := range args {
		args[i] = quoted.ReplaceAllString(arg, "$1$2")
	}
	cmd := exec.Command(binary, args...)
	cmd.Dir = folder
	out, err := cmd.CombinedOutput()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return splitLines(string(out))
}

func splitLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

func matches(want, got []string) bool {
	steady := func(line string) string { return timing.ReplaceAllString(strings.TrimRight(line, " "), "${1}TIME") }
	switch {
	case len(want) == 0:
		return len(got) == 0
	case want[0] == elision:
		return matches(want[1:], got) || len(got) > 0 && matches(want, got[1:])
	}
	return len(got) > 0 && steady(want[0]) == steady(got[0]) && matches(want[1:], got[1:])
}

// elideLike keeps as many first and last lines of got as want shows. Lines between two elisions cannot be placed
// again, so then all of got is kept.
func elideLike(want, got []string) []string {
	head := slices.Index(want, elision)
	tail := want[head+1:]
	if head < 0 || slices.Contains(tail, elision) || head+len(tail) >= len(got) {
		return got
	}
	return slices.Concat(got[:head], []string{elision}, got[len(got)-len(tail):])
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		want, got string
		same      bool
	}{
		{"a\n...\nd", "a\nb\nc\nd", true},
		{"a\n...\nd", "a\nb\nc", false},
		{"a", "a\nb", false},
		{"cost 4 s, found in 3 ms", "cost 4 s, found in 0.2 ms", true},
		{"cost 4 ms", "cost 5 ms", false},
	} {
		if matches(splitLines(c.want), splitLines(c.got)) != c.same {
			t.Errorf("matches(%q, %q) is not %v", c.want, c.got, c.same)
		}
	}
}
