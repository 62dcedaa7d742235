// Package words says what the words of a rule's trees are, for all that read a rule's text.
package words
