package playground

import (
	"context"
	"net"
	"net/http"
	"testing"
	"testing/fstest"
)

func TestServeUntilInterrupted(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, listener, fstest.MapFS{frontPage: {}}) }()
	for path, want := range map[string]int{"/": http.StatusOK, "/serve.go": http.StatusNotFound} {
		response, err := http.Get("http://" + listener.Addr().String() + path)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("%s gives %s", path, response.Status)
		}
	}
	interrupt()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
