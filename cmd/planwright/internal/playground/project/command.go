package project

import (
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// command is what the page takes from a command line.
type command struct {
	catalog, query, rules, model string
	// sql is the text of -e.
	sql     string
	options Options
	tab     string
	// flags are those that shape the project, as they were written.
	flags []string
}

var (
	word = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)
	tabs = map[string]string{"optimize": "plan", "run": "plan", "rewrite": "sql", "lint": "sql"}
)

// parseCommand is false for a line that asks for something that the page does not do.
func parseCommand(line string) (c command, ok bool) {
	var words []string
	for _, found := range word.FindAllStringSubmatch(line, -1) {
		words = append(words, cmp.Or(found[1:]...))
	}
	if len(words) < 2 || tabs[words[1]] == "" {
		return c, false
	}
	c.tab = tabs[words[1]]
	flags := c.shapingFlags()
	var shaping []string
	flags.VisitAll(func(f *pflag.Flag) { shaping = append(shaping, f.Name) })
	statements := flags.StringArrayP("execute", "e", nil, "")
	traced := flags.Bool("trace", false, "")
	// The page shows every output, and makes do with estimates in the place of counts.
	flags.String("format", "", "")
	flags.String("counts", "", "")
	flags.BoolP("quiet", "q", false, "")
	flags.Bool("diff", false, "")
	flags.Bool("check", false, "")
	if flags.Parse(words[2:]) != nil || flags.NArg()+min(len(*statements), 1) != 1 {
		return c, false
	}
	if c.query = flags.Arg(0); c.query == "" {
		c.sql = strings.Join(*statements, ";\n") + "\n"
	} else if path.Ext(c.query) == "" { // a folder
		return c, false
	}
	if *traced {
		c.tab = "trace"
	}
	flags.Visit(func(f *pflag.Flag) {
		if slices.Contains(shaping, f.Name) {
			c.flags = append(c.flags, strings.TrimSuffix("--"+f.Name+" "+f.Value.String(), " true"))
		}
	})
	if path.Ext(c.model) == "" {
		c.options.Model, c.model = c.model, ""
	}
	return c, true
}

func (c *command) shapingFlags() *pflag.FlagSet {
	flags, o := pflag.NewFlagSet("", pflag.ContinueOnError), &c.options
	flags.SetOutput(io.Discard)
	flags.StringVarP(&c.catalog, "catalog", "c", "catalog.yaml", "")
	for name, value := range map[string]*string{
		"rules": &c.rules, "model": &c.model, "strategy": &o.Strategy, "at": &o.At, "dialect": &o.Dialect, "through": &o.Through,
		"disable": &o.Disable, "set": &o.Set, "why": &o.Why, "timeout": &o.Timeout,
	} {
		flags.StringVar(value, name, "", "")
	}
	for name, value := range map[string]*bool{"bare": &o.Bare, "products": &o.Products, "left-deep": &o.LeftDeep, "reprint": &o.Reprint} {
		flags.BoolVar(value, name, false, "")
	}
	flags.IntVar(&o.Alternatives, "alternatives", 0, "")
	return flags
}

// nameAmong gives the query, and the flags that set the command apart from others with that query.
func (c command) nameAmong(all []command) string {
	const longestSQL = 48
	name := c.query
	if name == "" {
		first, _, _ := strings.Cut(c.sql, "\n")
		if name = first; len([]rune(first)) > longestSQL {
			name = string([]rune(first)[:longestSQL]) + "…"
		}
	}
	for _, flag := range c.flags {
		if slices.ContainsFunc(all, func(o command) bool { return o.query == c.query && o.sql == c.sql && !slices.Contains(o.flags, flag) }) {
			name += " " + flag
		}
	}
	return name
}
