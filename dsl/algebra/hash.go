package algebra

// Mix folds a value into a hash. Hashes are the same from run to run, because ties between plans fall to them.
func Mix(hash, value uint64) uint64 {
	x := (hash^0x9e3779b97f4a7c15)*0xd6e8feb86659fd93 + value
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}

// MixText folds a text into a hash.
func MixText(hash uint64, text string) uint64 {
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * 0x100000001b3
	}
	return Mix(hash, uint64(len(text)))
}
