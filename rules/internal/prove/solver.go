package prove

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

//go:embed theory/*.smt2
var theoryFiles embed.FS

// theory is what every proof starts from.
var theory = sync.OnceValue(func() string {
	text := "(set-option :produce-models true)\n(set-logic ALL)\n"
	paths, _ := fs.Glob(theoryFiles, "theory/*.smt2") // they are embedded
	for _, path := range paths {
		part, _ := theoryFiles.ReadFile(path)
		text += "\n" + string(part)
	}
	return text
})

// statement is how the theory gives a symbol: by a definition, by axioms, or not at all.
type statement uint8

const (
	unstated statement = iota
	byDefinition
	byAxioms
)

var stated = sync.OnceValue(func() map[term]statement {
	symbols := map[term]statement{}
	for _, found := range regexp.MustCompile(`(?m)^\((define|declare)-(?:fun|const) (\S+)`).FindAllStringSubmatch(theory(), -1) {
		symbols[term(found[2])] = map[string]statement{"define": byDefinition, "declare": byAxioms}[found[1]]
	}
	return symbols
})

var errNoSolver = errors.New(`a proof needs the solver z3 or cvc5, and neither is on the PATH
install one, as with "apt install z3", "brew install z3" or "conda install -c conda-forge z3"`)

// FindSolver gives the path of a program, or with no name that of z3 or else cvc5.
func FindSolver(name string) (string, error) {
	if name != "" {
		return exec.LookPath(name)
	}
	for _, name := range []string{"z3", "cvc5"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errNoSolver
}

// setting is how a solver is run. It gives up on a question after some amount of work, and not of time, so that its answers
// do not depend on the machine.
type setting struct {
	arguments []string
	work      term
	// explains says that a goal which fails is asked again under more assumptions, to say what is lacking.
	explains bool
}

// settings gives those to try in turn. Each has axioms used by their patterns alone. Under z3's second, it uses fewer of them
// at once and looks deeper.
func settings(program string) []setting {
	if strings.Contains(filepath.Base(program), "cvc5") {
		return []setting{{[]string{"--lang=smt2", "--incremental", "--user-pat=strict"}, "100000", true}}
	}
	usual := []string{"-smt2", "-in", "auto_config=false", "smt.mbqi=false", "smt.arith.solver=6"}
	return []setting{{usual, "2500000", true}, {append(usual, "smt.qi.eager_threshold=3", "smt.qi.lazy_threshold=30"), "4000000", false}}
}

// solver is a running program. Its first failure stays, and from then on nothing is refuted.
type solver struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	setting
	// script has all that it was told, of which the part from sent on is still to go.
	script strings.Builder
	sent   int
	err    error
}

func startSolver(ctx context.Context, program string, how setting) (*solver, error) {
	s := &solver{process: exec.CommandContext(ctx, program, how.arguments...), setting: how}
	in, inErr := s.process.StdinPipe()
	out, outErr := s.process.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	s.in, s.out = in, bufio.NewReader(out)
	s.comment("To check this file: " + filepath.Base(program) + " " + strings.Join(how.arguments, " ") + " < FILE")
	s.script.WriteString(theory())
	return s, s.process.Start()
}

func (s *solver) tell(command term) { s.script.WriteString(string(command) + "\n") }

func (s *solver) comment(text string) { s.tell(term("; " + strings.Join(strings.Fields(text), " "))) }

// ask gives the answer to a command: a word, or a list in parentheses.
func (s *solver) ask(command term) (answer string) {
	if s.tell(command); s.err != nil {
		return ""
	}
	// A solver that complains of each line could fill its pipe before it has read them all.
	written := make(chan error, 1)
	go func(text string) {
		_, err := io.WriteString(s.in, text)
		written <- err
	}(s.script.String()[s.sent:])
	s.sent = s.script.Len()
	for s.err == nil && (answer == "" || strings.Count(answer, "(") > strings.Count(answer, ")")) {
		var line string
		line, s.err = s.out.ReadString('\n')
		answer = strings.TrimSpace(answer + " " + line)
	}
	if s.err == nil && !strings.HasPrefix(answer, "(error") {
		s.err = <-written
	}
	return answer
}

// isContradictory reports whether what the solver was told cannot all be true.
func (s *solver) isContradictory() bool {
	// The limit is lifted after each question, or z3 would count the next command against it.
	s.tell(call("set-option", ":reproducible-resource-limit", s.work))
	answer := s.ask("(check-sat)")
	s.tell("(set-option :reproducible-resource-limit 0)")
	if s.err == nil && answer != "unsat" && answer != "sat" && answer != "unknown" {
		s.err = fmt.Errorf("it answered %s", answer)
	}
	s.comment(answer)
	return s.err == nil && answer == "unsat"
}

func (s *solver) stop() {
	_ = s.process.Process.Kill() // it may have ended
	_ = s.process.Wait()
}
