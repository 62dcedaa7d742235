package algebra

import (
	"fmt"
	"strings"
	"time"
)

// The types that are carried by name, but whose spellings [Respell] knows.
var (
	// Timestamptz is the type of now(). Its meaning depends on a session's time zone.
	Timestamptz = Type{Kind: KindOther, Name: "timestamptz"}
	TimeOfDay   = Type{Kind: KindOther, Name: "time"}
	UUID        = Type{Kind: KindOther, Name: "uuid"}
)

// Respell gives a timestamptz, a time or a uuid as PostgreSQL prints it in a session whose time zone is UTC. Such
// texts are equal and ordered as their values are. A value of another type stays as it is.
func Respell(t Type, text string) (string, error) {
	switch t {
	case Timestamptz:
		return respellInstant(text)
	case TimeOfDay:
		padded := " " + strings.ToLower(strings.TrimSpace(text))
		if match := clockPattern().FindStringSubmatch(padded); match != nil && match[0] == padded {
			if clock, ok := timeOfDay(match[1:]); ok {
				return Span{Microseconds: clock.Microseconds()}.Datum().Text, nil
			}
		}
	case UUID:
		hex := strings.ToLower(strings.ReplaceAll(strings.Trim(text, "{}"), "-", ""))
		if len(hex) == 32 && strings.Trim(hex, "0123456789abcdef") == "" {
			return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:], nil
		}
	default:
		return text, nil
	}
	return "", invalidLiteral(t, text)
}

// IsSettled reports whether a text is a timestamptz, a time or a uuid as [Respell] gives it. Then it means the same
// in every session.
func IsSettled(t Type, text string) bool {
	if t != Timestamptz && t != TimeOfDay && t != UUID {
		return false
	}
	respelled, err := Respell(t, text)
	return err == nil && respelled == text
}

// settle respells a value unless its meaning depends on the session. One that we cannot read is left to the site.
func settle(t Type, text string) string {
	if t == Timestamptz && !strings.HasSuffix(text, "+00") {
		if match := clockPattern().FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); match == nil || match[6] == "" {
			return text
		}
	}
	if respelled, err := Respell(t, text); err == nil {
		return respelled
	}
	return text
}

func respellInstant(text string) (string, error) {
	const utc = "+00"
	if at, ok := (Datum{Text: strings.TrimSuffix(text, utc)}).Time(); ok && at.Nanosecond()%1000 == 0 && at.Year() > 0 {
		return at.Format(timestampLayout) + utc, nil
	}
	wall, err := parseMoment(Timestamptz, text)
	at, finite := wall.Time()
	if err != nil || !finite {
		return wall.Text, err
	}
	if match := clockPattern().FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); match != nil {
		sign, hours, minutes := match[7], digitsValue(match[8]), digitsValue(match[9])
		if hours > 15 || minutes > 59 {
			return "", fmt.Errorf("%w: there is no such time zone", invalidLiteral(Timestamptz, text))
		}
		offset := time.Duration(hours*60+minutes) * time.Minute
		if sign == "+" {
			offset = -offset
		}
		at = at.Add(offset)
	}
	instant, ok := MomentDatum(KindTimestamp, at)
	if !ok {
		return "", literalOutOfRange(Timestamptz, text)
	}
	return instant.Text + utc, nil
}
