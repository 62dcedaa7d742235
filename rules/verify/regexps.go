package verify

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
)

// guides are values that rows have. A text that is made to match is most telling if it is like one of them.
var guides = []string{"2024-01-31 12:00:00", "2024-02-29", "2023-12-31", "ab", "a", "b", "10", "1", ""}

// matching gives some texts that a regular expression matches.
func matching(expression string) (texts []string) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	compiled, random := regexp.MustCompile(expression), rand.New(rand.NewPCG(1, 2))
	for i := range 4 * len(guides) {
		s := speller{guide: []rune(guides[i%len(guides)]), random: random}
		if s.spell(tree); compiled.MatchString(string(s.text)) && len(texts) < 16 {
			texts = with(texts, string(s.text))
		}
	}
	return texts
}

// speller writes one match, with its guide's character wherever that may stand.
type speller struct {
	guide, text []rune
	random      *rand.Rand
}

func (s *speller) spell(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		s.text = append(s.text, re.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.oneOf([]rune{'a', 'b', '%', '%', '_', '_'})
	case syntax.OpCharClass:
		s.oneOf(re.Rune)
	case syntax.OpAlternate:
		s.spell(re.Sub[s.random.IntN(len(re.Sub))])
	case syntax.OpStar:
		s.repeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		s.repeat(re.Sub[0], 1, -1)
	case syntax.OpQuest:
		s.repeat(re.Sub[0], 0, 1)
	case syntax.OpRepeat:
		s.repeat(re.Sub[0], re.Min, re.Max)
	default:
		for _, sub := range re.Sub {
			s.spell(sub)
		}
	}
}

func (s *speller) repeat(re *syntax.Regexp, least, most int) {
	n := least + s.random.IntN(3)
	if most >= 0 && (n > most || s.random.IntN(4) == 0) {
		n = most
	}
	for range n {
		s.spell(re)
	}
}

// oneOf takes the ranges of a class, each as its first and last character.
func (s *speller) oneOf(ranges []rune) {
	var allowed []rune
	for r := range slices.Chunk(ranges, 2) {
		for c := max(r[0], ' '); c <= min(r[1], '~'); c++ {
			allowed = append(allowed, c)
		}
	}
	switch at := len(s.text); {
	case at < len(s.guide) && slices.Contains(allowed, s.guide[at]):
		s.text = append(s.text, s.guide[at])
	case len(allowed) > 0:
		// What LIKE reads as a wildcard is what a class most often forgets to leave out.
		if wildcard := rune("%_"[s.random.IntN(2)]); slices.Contains(allowed, wildcard) && s.random.IntN(2) == 0 {
			allowed = []rune{wildcard}
		}
		s.text = append(s.text, allowed[s.random.IntN(len(allowed))])
	case len(ranges) > 0:
		s.text = append(s.text, ranges[len(ranges)-1])
	}
}
