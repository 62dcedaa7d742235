package sqlitefn

import "sync"

// memoSize bounds a memo, since patterns may come from rows.
const memoSize = 256

// memoize keeps the recent results of a function whose argument is mostly the same for all rows.
func memoize[K comparable, V any](f func(K) (V, error)) func(K) (V, error) {
	var lock sync.Mutex
	known := map[K]V{}
	return func(key K) (V, error) {
		lock.Lock()
		defer lock.Unlock()
		if value, ok := known[key]; ok {
			return value, nil
		}
		value, err := f(key)
		if err == nil {
			if len(known) == memoSize {
				clear(known)
			}
			known[key] = value
		}
		return value, err
	}
}
