//go:build !unix

package pgtest

import "os/exec"

func leaveRoot(*exec.Cmd) error { return nil }
