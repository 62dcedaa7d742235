// Package draft writes a file under a hidden name first, so that the file is never seen half written.
package draft
