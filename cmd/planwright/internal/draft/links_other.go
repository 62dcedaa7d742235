//go:build !unix

package draft

import "io/fs"

func hasOtherNames(fs.FileInfo) bool { return false }
