package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
)

// markup would run, or load something, if a page took it for anything but text.
const markup = `</pre></title></script><img src=/loaded onerror=alert(1)>`

// pageCommands has the command for each page that testdata/pages/reader.js reads.
func pageCommands() map[string][]string {
	const dir, managers = "testdata/pages/", "--catalog=../../examples/managers/catalog.yaml"
	const catalog, toll, queries = "--catalog=" + dir + "catalog.yaml", "--model=" + dir + "toll.cost", dir + "queries"
	const bikes = "../../examples/bikes/"
	wide := fmt.Sprintf(`SELECT emp.ename FROM emp JOIN asg AS "%s" USING (eno)`, markup)
	for i := range 15 {
		wide += fmt.Sprintf(" JOIN emp e%d USING (eno)", i)
	}
	return map[string][]string{
		"plan": {"optimize", managers, "--timeout=1s", "-e", wide + ` WHERE resp = '` + markup + `'`},
		"trace": {"optimize", managers, "--trace=all", "--alternatives=3", "--why=use_hash_join",
			"-e", "SELECT ename FROM emp JOIN asg USING (eno) WHERE NOT NOT resp = 'Manager' AND NOT NOT dur < 12"},
		"folder": {"optimize", catalog, toll, queries},
		"shared": {"cost", catalog, dir + "shared.plan"},
		"sweep":  {"compare", catalog, toll + ",bytes", queries, "--sweep=toll=0..4e11"},
		"misses": {"compare", catalog, queries, "--counts=" + dir + "counts.jsonl"},
		"measured": {"compare", "--catalog=" + bikes + "catalog.yaml", "--measure", "--runs=1", "--alternatives=3",
			"--model=standard,bytes,free", "--strategy=auto,exhaustive,greedy", bikes + "query.sql"},
	}
}

func drawPages(t *testing.T) map[string][]byte {
	pages := map[string][]byte{}
	for name, args := range pageCommands() {
		var page bytes.Buffer
		planwright := rootCommand()
		planwright.SetOut(&page)
		planwright.SetErr(io.Discard)
		planwright.SetArgs(append(args, "--format=html"))
		// One query of the folder is meant to fail.
		var failure *batch.Failure
		if err := planwright.ExecuteContext(t.Context()); err != nil && (!errors.As(err, &failure) || failure.Failed != 1 || failure.Total == 1) {
			t.Fatalf("%s: %v", name, err)
		}
		pages[name] = page.Bytes()
	}
	return pages
}

// TestPages has one Chromium work all the pages as a reader would. Any message on its console is a failure.
func TestPages(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("PLANWRIGHT_REQUIRE_CHROMIUM") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("there is no chromium on the PATH")
	}
	pages := drawPages(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch page := pages[strings.TrimPrefix(r.URL.Path, "/page/")]; {
		case page != nil:
			_, _ = w.Write(page)
		case r.URL.Path == "/reader.html" || r.URL.Path == "/reader.js":
			http.ServeFile(w, r, "testdata/pages"+r.URL.Path)
		case r.URL.Path != "/favicon.ico":
			t.Errorf("a page loads %s", r.URL)
		}
	}))
	defer server.Close()

	for message := range console(t, chromium, server.URL+"/reader.html") {
		if strings.Contains(message, "the reader has finished") {
			return
		}
		t.Error(message)
	}
	t.Error("the reader did not finish")
}

// console opens a page, and yields what it and its frames log or throw.
func console(t *testing.T, chromium, url string) iter.Seq[string] {
	return func(yield func(string) bool) {
		args := []string{
			"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
			"--disable-sync", "--user-data-dir=" + t.TempDir(), "--enable-logging=stderr", "--window-size=1300,900",
		}
		if os.Geteuid() == 0 {
			args = append(args, "--no-sandbox") // it does not start as root otherwise
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		log, logged := io.Pipe()
		browser := exec.CommandContext(ctx, chromium, append(args, url)...)
		// Asked to leave, it takes its other processes with it.
		browser.Cancel = func() error { return browser.Process.Signal(os.Interrupt) }
		browser.Stderr, browser.WaitDelay = logged, 10*time.Second
		go func() { _ = logged.CloseWithError(browser.Run()) }()
		lines := bufio.NewScanner(log)
		for lines.Scan() {
			if _, message, found := strings.Cut(lines.Text(), ":CONSOLE"); found && !yield(message) {
				break
			}
		}
		cancel()
		_, _ = io.Copy(io.Discard, log) // until it has left its folder
	}
}
