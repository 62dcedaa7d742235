package sqlgen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// partitionBy leaves out the keys that are bare numbers, which part no rows and may be taken for positions.
func partitionBy(keys []expr) string {
	if keys = slices.DeleteFunc(keys, func(e expr) bool { return dialect.IsNumeral(e.text) && e.text[0] <= '9' }); len(keys) == 0 {
		return ""
	}
	return "PARTITION BY " + commas(keys)
}

func (p *printer) windowClause(over *algebra.Scalar, framed bool) string {
	var parts []string
	if keys := over.Args[1].Args; len(keys) > 0 {
		es := p.scalars(keys)
		for i, key := range keys {
			es[i] = p.equated(es[i], key.Type)
		}
		if clause := partitionBy(es); clause != "" {
			parts = append(parts, clause)
		}
	}
	frame := ""
	if framed {
		frame = withoutMarks(over.Name)
	}
	for _, offset := range over.Args[3:] {
		if !p.native {
			p.refuse("a frame whose offset is computed")
		}
		frame = strings.Replace(frame, algebra.Hole, p.scalar(offset).at(precAtom), 1)
	}
	if strings.HasPrefix(frame, "GROUPS") {
		p.needs(dialect.GroupsFrames, "a GROUPS frame")
	}
	if strings.Contains(frame, "EXCLUDE") {
		p.needs(dialect.FrameExclusion, "a frame with EXCLUDE")
	}
	if keys := over.Args[2].Args; len(keys) > 0 && !p.native && hasRangeOffset(frame) {
		return strings.Join(append(parts, p.rangeFrame(keys[0], frame)), " ")
	} else if len(keys) > 0 {
		parts = append(parts, "ORDER BY "+commas(p.scalars(keys)))
	}
	if frame != "" {
		parts = append(parts, frame)
	}
	return strings.Join(parts, " ")
}

func hasRangeOffset(frame string) bool {
	bounds := strings.Count(frame, "PRECEDING") + strings.Count(frame, "FOLLOWING")
	return strings.HasPrefix(frame, "RANGE") && bounds > strings.Count(frame, "UNBOUNDED")
}

var frameInterval = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`INTERVAL '[^']*'`) })

// rangeFrame prints the order and the frame of a RANGE with an offset. The `range` line makes a number of the key, and
// counts a moment in microseconds.
func (p *printer) rangeFrame(key *algebra.Scalar, frame string) string {
	line := p.typeLine(dialect.Range, key.Type)
	if line == nil {
		p.refuse("a RANGE frame with an offset over " + key.Type.String())
	}
	frame = frameInterval().ReplaceAllStringFunc(frame, func(offset string) string {
		span, err := algebra.ParseSpan(strings.Trim(strings.TrimPrefix(offset, "INTERVAL "), "'"))
		if err != nil || span.Months != 0 || span.Days < 0 || span.Days > 1e7 || span.Microseconds < 0 || span.Microseconds > 1e18 {
			return p.refuse("a RANGE frame with the offset " + offset).text
		}
		return strconv.FormatInt(span.Days*86_400_000_000+span.Microseconds, 10)
	})
	value := p.around(line, p.scalar(key.Args[0]), key.Type)
	if direction, ok := p.direction(key); ok {
		return "ORDER BY " + value.text + direction + " " + frame
	}
	// Such a frame has one key. Its negation in the other direction has the same order, with NULL at the other end.
	direction, ok := p.direction(algebra.NewSortKey(key.Args[0], key.Flags^algebra.Descending))
	if !ok {
		p.refuse("a RANGE frame with an offset")
	}
	return "ORDER BY -" + value.at(precAtom) + direction + " " + frame
}
