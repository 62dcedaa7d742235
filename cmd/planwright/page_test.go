package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// markup would run, or load something, if a page took it for anything but text.
const markup = `</pre></title></script><img src=/loaded onerror=alert(1)>`

// TestPage has Chromium work the page as a reader would, in a frame as narrow as a phone.
func TestPage(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("PLANWRIGHT_REQUIRE_CHROMIUM") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("there is no chromium on the PATH")
	}
	query := fmt.Sprintf(`SELECT ename FROM emp JOIN asg AS "%s" USING (eno)`, markup)
	for i := range 15 {
		query += fmt.Sprintf(" JOIN emp e%d USING (eno)", i)
	}
	query = strings.Replace(query, "SELECT ename", "SELECT emp.ename", 1) + ` WHERE resp = '` + markup + `'`
	var page bytes.Buffer
	planwright := rootCommand()
	planwright.SetOut(&page)
	planwright.SetArgs([]string{"optimize", "-c", "../../examples/managers/catalog.yaml", "--format", "html", "--timeout", "1s", "-e", query})
	if err := planwright.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			http.ServeFile(w, r, "testdata/reader.html")
		case "/plan":
			_, _ = w.Write(page.Bytes())
		case "/favicon.ico":
		default:
			t.Errorf("the page loads %s", r.URL)
		}
	}))
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(args, server.URL)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, findings, _ := strings.Cut(string(dom), "<output>")
	if findings, _, _ = strings.Cut(findings, "</output>"); findings != "all well" {
		t.Errorf("the reader says: %s", findings)
	}
}
