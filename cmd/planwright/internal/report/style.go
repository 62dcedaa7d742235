package report

import (
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// Style says what the reader's screen can show. Its zero value is plain text of any width.
type Style struct {
	Colour bool
	Width  int
	// Sites, if it has the catalog's, gives each site the same colour in all plans.
	Sites []string
}

// StyleFor gives the style that suits an output.
func StyleFor(out io.Writer) Style {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return Style{}
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return Style{Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: width}
}

// ink is the parameters of an ANSI escape sequence.
type ink string

const (
	plain    ink = ""
	bold     ink = "1"
	faint    ink = "2"
	shipping ink = "1;33"
)

var siteInks = [...]ink{"36", "32", "35", "34", "31"}

func (s Style) paint(with ink, text string) string {
	if !s.Colour || with == plain || text == "" {
		return text
	}
	return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
}

// printable keeps a user's text from breaking a line or steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// upright ends a name that is written from right to left with a mark, without which it would change places with the next.
func upright(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool {
		return unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
	}) {
		return name + "\u200e"
	}
	return name
}

// clip cuts text that takes more than width cells on a screen.
func clip(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	end := 0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		if width -= characters.Width(); width < 1 {
			break
		}
		_, end = characters.Positions()
	}
	return text[:end] + "…"
}
