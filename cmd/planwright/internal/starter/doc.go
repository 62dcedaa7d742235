// Package starter holds the small project that "planwright init" writes.
package starter
