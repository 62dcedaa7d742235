//go:build unix

package draft

import (
	"io/fs"
	"syscall"
)

func hasOtherNames(info fs.FileInfo) bool {
	stat, known := info.Sys().(*syscall.Stat_t)
	return known && stat.Nlink > 1
}
