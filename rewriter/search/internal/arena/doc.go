// Package arena lets one search use the memory of the last. A search makes very many small values that all die with it, and
// allocating and collecting them one by one would take a fifth of its time.
package arena
