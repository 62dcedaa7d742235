package playground

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"path"
	"time"
)

// Serve answers requests for a site's files until ctx ends.
func Serve(ctx context.Context, listener net.Listener, site fs.FS) error {
	server := &http.Server{Handler: handler(site), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func handler(site fs.FS) http.Handler {
	files, mux := http.FileServerFS(site), http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		// Another release may be served at the same address tomorrow.
		w.Header().Set("Cache-Control", "no-cache")
		if path.Ext(r.URL.Path) == ".js" { // Windows' registry may call it plain text, which a browser does not run
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		}
		files.ServeHTTP(w, r)
	})
	return mux
}
