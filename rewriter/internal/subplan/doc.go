// Package subplan relates the parts of a search to what people write: aliases, and SQL on the global schema.
package subplan
