package playground

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"
)

const repository = "../../../.."

// TestInBrowser has Chromium use the page as testdata/visitor.js says, from a subfolder as on a static host.
func TestInBrowser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("PLANWRIGHT_REQUIRE_CHROMIUM") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("there is no chromium on the PATH")
	}
	folder := t.TempDir()
	if err := Build(t.Context(), repository, folder); err != nil {
		t.Fatal(err)
	}
	verdict, mux := make(chan string, 1), http.NewServeMux()
	mux.Handle("/try/", http.StripPrefix("/try", handler(os.DirFS(folder))))
	mux.Handle("/test/", http.StripPrefix("/test", handler(os.DirFS("testdata"))))
	mux.HandleFunc("POST /verdict", func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		verdict <- string(text)
	})
	mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the page loads %s", r.URL) })
	server := httptest.NewServer(mux)
	defer server.Close()

	profile, err := os.MkdirTemp("", "chromium")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(profile) // unlike t.TempDir, it does not mind a last write by one of Chromium's processes
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	browser := exec.CommandContext(ctx, chromium, append(args, server.URL+"/test/visitor.html")...)
	browser.Cancel, browser.WaitDelay = func() error { return browser.Process.Signal(os.Interrupt) }, 5*time.Second
	ended := make(chan error, 1)
	go func() { ended <- browser.Run() }()
	select {
	case text := <-verdict:
		if text != "all well" {
			t.Errorf("the visitor says: %s", text)
		}
		cancel()
		<-ended
	case err := <-ended:
		t.Fatalf("Chromium ended with no verdict: %v", err)
	}
}
