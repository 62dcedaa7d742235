package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"testing"
	"testing/fstest"
)

var program = fstest.MapFS{"planwright": {Data: []byte("code"), Mode: 0o755}}

func TestAProgramStaysExecutable(t *testing.T) {
	_, archive, err := pack(program, false)
	if err != nil {
		t.Fatal(err)
	}
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		t.Fatal(err)
	}
	if header, err := tar.NewReader(plain).Next(); err != nil || header.Name != "planwright" || header.Mode != 0o755 {
		t.Errorf("got %+v, %v", header, err)
	}
}

func TestWindowsGetsAZipFile(t *testing.T) {
	ending, archive, err := pack(program, true)
	if err != nil {
		t.Fatal(err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := fs.ReadFile(files, "planwright"); err != nil || string(text) != "code" || ending != ".zip" {
		t.Errorf("got %q in a %s, %v", text, ending, err)
	}
}
