package setup

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Format declares --format, which takes one of formats. The first is the default.
func Format(cmd *cobra.Command, formats ...string) *string {
	c := &choice{value: formats[0], allowed: formats}
	cmd.Flags().Var(c, "format", "how results are printed")
	complete(cmd, "format", formats...)
	return &c.value
}

// complete has the shell offer some words for a flag.
func complete(cmd *cobra.Command, flag string, words ...string) {
	// This fails only for a flag that is not declared.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if value = strings.ToLower(value); !slices.Contains(c.allowed, value) {
		return errors.New("expected one of " + strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}
