package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	command = "./cmd/planwright"
	folder  = "dist"
)

var usualTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	if err := release(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func release(args []string) error {
	if len(args) == 0 || !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[\w.]+)?$`).MatchString(args[0]) {
		return errors.New("usage: go run ./cmd/internal/release vMAJOR.MINOR.PATCH [OS/ARCH]")
	}
	version, targets := args[0], args[1:]
	if len(targets) == 0 {
		targets = usualTargets
	}
	if _, err := goTool(nil, "generate", command+"/internal/playground"); err != nil {
		return err
	} else if err = os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range targets {
		name, archive, err := build(version, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		} else if err = os.WriteFile(filepath.Join(folder, name), archive, 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(folder, name))
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), []byte(sums.String()), 0o666)
}

func build(version, target string) (name string, archive []byte, err error) {
	system, processor, _ := strings.Cut(target, "/")
	env := []string{"GOOS=" + system, "GOARCH=" + processor, "CGO_ENABLED=0"}
	stage, err := os.MkdirTemp("", "planwright-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	name = strings.Join([]string{"planwright", version, system, processor}, "-")
	root := filepath.Join(stage, name)
	// With a slash, -o names a folder, and Go gives the program the ending that its system wants.
	if _, err = goTool(env, "build", "-trimpath", "-ldflags", "-s -w -X main.release="+version, "-o", root+"/", command); err != nil {
		return "", nil, err
	}
	modules, err := goTool(env, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", command)
	if err != nil {
		return "", nil, err
	}
	notices, err := licences(slices.Compact(slices.Sorted(strings.Lines(modules))))
	readme, readErr := os.ReadFile("README.md")
	if err = errors.Join(err, readErr,
		os.WriteFile(filepath.Join(root, "README.md"), readme, 0o644), os.WriteFile(filepath.Join(root, "NOTICES.txt"), notices, 0o644),
		os.CopyFS(filepath.Join(root, "docs"), os.DirFS("docs")), os.CopyFS(filepath.Join(root, "examples"), os.DirFS("examples")),
	); err != nil {
		return "", nil, err
	}
	ending, archive, err := pack(os.DirFS(stage), system == "windows")
	return name + ending, archive, err
}

// licences gathers those of some modules, each given as its path and its folder.
func licences(modules []string) (notices []byte, err error) {
	for _, module := range modules {
		path, dir, found := strings.Cut(strings.TrimSpace(module), " ")
		if !found {
			continue
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`).MatchString(entry.Name()) && !entry.IsDir() {
				text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
				if err != nil {
					return nil, err
				}
				notices = fmt.Appendf(notices, "== %s: %s\n\n%s\n", path, entry.Name(), text)
			}
		}
	}
	return notices, nil
}

func goTool(env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	return string(out), err
}
