package playground

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/playground/project"
	"github.com/planwright/planwright/cmd/planwright/internal/starter"
)

const (
	frontPage = "index.html"
	// The page unpacks the optimizer itself, since many static hosts do not compress, and some refuse a file of its size.
	optimizerFile = "planwright.wasm.gz"
)

// Build writes the site of the source in a repository into a folder. It needs the Go tool chain.
func Build(ctx context.Context, repository, folder string) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("this binary was built without the playground, and there is no \"go\" on the PATH to build it with\n" + elsewhere)
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	b := builder{ctx, repository, folder}
	for _, step := range []func() error{b.optimizer, b.runtime, b.names, b.licences, b.presets} {
		if err := step(); err != nil {
			return err
		}
	}
	return copyFiles(os.DirFS(filepath.Join(repository, home, "web")), folder)
}

type builder struct {
	ctx                context.Context
	repository, folder string
}

// goTool runs the go command for WebAssembly.
func (b builder) goTool(args ...string) (string, error) {
	cmd := exec.CommandContext(b.ctx, "go", args...)
	var complaint strings.Builder
	cmd.Dir, cmd.Stderr, cmd.Env = b.repository, &complaint, append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("the playground cannot be built: go %s: %w\n%s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

// optimizer links and compresses only if the source has changed. The archive's comment says what it was made from.
func (b builder) optimizer() error {
	ids, err := b.goTool("list", "-trimpath", "-buildvcs=false", "-deps", "-export", "-f", "{{.BuildID}}", "./"+home+"/wasm")
	if err != nil {
		return err
	}
	stamp, archive := fmt.Sprintf("%x", sha256.Sum256([]byte(ids))), filepath.Join(b.folder, optimizerFile)
	if old, err := os.ReadFile(archive); err == nil {
		if r, err := gzip.NewReader(bytes.NewReader(old)); err == nil && r.Comment == stamp {
			return nil
		}
	}
	scratch, err := os.MkdirTemp("", "planwright-wasm")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	linked := filepath.Join(scratch, "planwright.wasm")
	if _, err := b.goTool("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", linked, "./"+home+"/wasm"); err != nil {
		return err
	}
	code, err := os.ReadFile(linked)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Comment = stamp
	_, err = w.Write(code)
	if err = errors.Join(err, w.Close()); err != nil {
		return err
	}
	return replace(archive, packed.Bytes())
}

// runtime copies the JavaScript half of Go's runtime, which must be of the release that compiled the other half.
func (b builder) runtime() error {
	root, err := b.goTool("env", "GOROOT")
	if err != nil {
		return err
	}
	script, err := os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	return replace(filepath.Join(b.folder, "wasm_exec.js"), script)
}

// names copies the script that the playground shares with the reports.
func (b builder) names() error {
	script, err := os.ReadFile(filepath.Join(b.repository, "cmd/planwright/internal/report/page/names.js"))
	if err != nil {
		return err
	}
	return replace(filepath.Join(b.folder, "names.js"), script)
}

// licences gathers those of Go and of the modules in the optimizer, since the site hands out their code.
func (b builder) licences() error {
	const format = "{{with .Module}}{{.Path}} {{.Dir}}{{else}}Go {{context.GOROOT}}{{end}}"
	modules, err := b.goTool("list", "-buildvcs=false", "-deps", "-f", format, "./"+home+"/wasm")
	if err != nil {
		return err
	}
	var all bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(modules, "\n"))) {
		name, folder, _ := strings.Cut(line, " ")
		for _, pattern := range []string{"LICEN[CS]E*", "COPYING*", "NOTICE*"} {
			files, _ := fs.Glob(os.DirFS(folder), pattern)
			for _, file := range files {
				if text, err := os.ReadFile(filepath.Join(folder, file)); err == nil {
					fmt.Fprintf(&all, "==== %s: %s\n\n%s\n", name, file, text)
				}
			}
		}
	}
	return replace(filepath.Join(b.folder, "planwright.LICENSE.txt"), all.Bytes())
}

// presets begin with the project that init writes, which has something in every pane.
func (b builder) presets() error {
	files := os.DirFS(b.repository)
	first, err := project.NewExample(files, "cmd/planwright/internal/starter/project", "A shop: the project that init writes", starter.FirstCommand)
	if err != nil {
		return err
	}
	examples, err := project.Examples(files)
	if err != nil {
		return err
	}
	text, err := json.Marshal(append([]project.Example{first}, examples...))
	if err != nil {
		return err
	}
	return replace(filepath.Join(b.folder, "presets.json"), text)
}
