package input

import "iter"

// Peek begins at once to read the first item, and shows it to look before anyone else gets it. The result may be used once.
func Peek(items iter.Seq[Item], look func(Item)) iter.Seq[Item] {
	next, stop := iter.Pull(items)
	first := make(chan Item, 1)
	go func() {
		defer close(first)
		if item, found := next(); found {
			look(item)
			first <- item
		}
	}()
	return func(yield func(Item) bool) {
		defer stop()
		for item, found := <-first; found && yield(item); {
			item, found = next()
		}
	}
}
