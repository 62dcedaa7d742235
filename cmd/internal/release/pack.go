package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
)

// pack gives an archive of some files, and the ending of its name.
func pack(files fs.FS, asZip bool) (ending string, archive []byte, err error) {
	var b bytes.Buffer
	if asZip {
		w := zip.NewWriter(&b)
		err = errors.Join(w.AddFS(files), w.Close())
		return ".zip", b.Bytes(), err
	}
	compressed := gzip.NewWriter(&b)
	w := tar.NewWriter(compressed)
	err = errors.Join(w.AddFS(files), w.Close(), compressed.Close())
	return ".tar.gz", b.Bytes(), err
}
