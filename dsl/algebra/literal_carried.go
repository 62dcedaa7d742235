package algebra

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// The types that are carried by name, but whose spellings [Respell] knows.
var (
	// Timestamptz is the type of now(). Its meaning depends on a session's time zone.
	Timestamptz = Type{Kind: KindOther, Name: "timestamptz"}
	TimeOfDay   = Type{Kind: KindOther, Name: "time"}
	UUID        = Type{Kind: KindOther, Name: "uuid"}
	// Bytea is read by [ParseDatum] into its hex format.
	Bytea = Type{Kind: KindOther, Name: "bytea"}
)

// Respell gives a timestamptz, a time or a uuid as PostgreSQL prints it in a session whose time zone is UTC. Such
// texts are equal and ordered as their values are. So a timestamptz outside the years 1 to 9999 is refused. A value of
// another type stays as it is.
func Respell(t Type, text string) (string, error) {
	switch t {
	case Timestamptz:
		instant, _, err := respellInstant(text)
		if err == nil && (strings.HasSuffix(instant, beforeChrist) || strings.IndexByte(instant, '-') > len("9999")) {
			return "", fmt.Errorf("%w here: years run from 1 to 9999", literalOutOfRange(t, text))
		}
		return instant, err
	case TimeOfDay:
		padded := " " + strings.ToLower(strings.TrimSpace(text))
		if match := clockPattern().FindStringSubmatch(padded); match != nil && match[0] == padded {
			if clock, ok := timeOfDay(match[1:]); ok {
				return Span{Microseconds: clock.Microseconds()}.Datum().Text, nil
			}
		}
	case UUID:
		digits := strings.ToLower(strings.ReplaceAll(strings.Trim(text, "{}"), "-", ""))
		if len(digits) == 32 && strings.Trim(digits, "0123456789abcdef") == "" {
			return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:], nil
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
	switch t {
	case Timestamptz:
		if instant, zoned, err := respellInstant(text); err == nil && zoned {
			return instant
		}
	case Bytea:
		if bytes, ok := decodeBytea(text); ok {
			return `\x` + hex.EncodeToString(bytes)
		}
	default:
		if respelled, err := Respell(t, text); err == nil {
			return respelled
		}
	}
	return text
}

// respellInstant gives a timestamptz in UTC, which is also the zone of a text that is not zoned.
func respellInstant(text string) (instant string, zoned bool, err error) {
	const utc = "+00"
	wall, zoned := strings.CutSuffix(text, utc)
	if at, ok := (Datum{Text: wall}).Time(); ok && at.Nanosecond()%1000 == 0 && at.Year() > 0 {
		return at.Format(timestampLayout) + utc, zoned, nil
	}
	if d, ok := parseEndless(text); ok {
		return d.Text, true, nil
	}
	at, zone, err := parseWallClock(Timestamptz, text)
	if err != nil {
		return "", false, err
	}
	if zone != nil {
		sign, hours, minutes, seconds := zone[0], digitsValue(zone[1]), digitsValue(zone[2]), digitsValue(zone[3])
		if hours > 15 || minutes > 59 || seconds > 59 {
			return "", false, fmt.Errorf("%w: there is no such time zone", invalidLiteral(Timestamptz, text))
		}
		offset := time.Duration(hours*3600+minutes*60+seconds) * time.Second
		if sign == "+" {
			offset = -offset
		}
		at = at.Add(offset)
	}
	d, ok := anyMoment(KindTimestamp, at)
	if !ok {
		return "", false, literalOutOfRange(Timestamptz, text)
	}
	if wall, early := strings.CutSuffix(d.Text, beforeChrist); early {
		return wall + utc + beforeChrist, zone != nil, nil
	}
	return d.Text + utc, zone != nil, nil
}

// decodeBytea reads the hex format, or the escape format, in which \\ is a backslash and \ooo a byte in octal.
func decodeBytea(text string) (bytes []byte, ok bool) {
	if digits, isHex := strings.CutPrefix(text, `\x`); isHex {
		var err error
		for pairs := range strings.FieldsSeq(digits) {
			if bytes, err = hex.AppendDecode(bytes, []byte(pairs)); err != nil {
				return nil, false
			}
		}
		return bytes, true
	}
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		if bytes = append(bytes, plain...); !escaped {
			return bytes, true
		}
		if strings.HasPrefix(rest, `\`) {
			bytes, text = append(bytes, '\\'), rest[1:]
			continue
		}
		octal, err := strconv.ParseUint(rest[:min(len(rest), 3)], 8, 8)
		if err != nil || len(rest) < 3 {
			return nil, false
		}
		bytes, text = append(bytes, byte(octal)), rest[3:]
	}
}
