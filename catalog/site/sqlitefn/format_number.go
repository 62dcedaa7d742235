package sqlitefn

import (
	"database/sql/driver"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

var numberTemplate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(FM|fm)?(\$?)([90][90,G]*)(?:[.D]([90]+))?( ?%)?$`)
})

// formatNumber is to_char of an integer or a numeric, for templates of digits and separators.
func formatNumber(args []driver.Value) (driver.Value, error) {
	d, err := exact(args[0])
	m := numberTemplate().FindStringSubmatch(text(args[1]))
	if err != nil {
		return nil, err
	} else if m == nil {
		return nil, fmt.Errorf("an SQLite site cannot format numbers by the template %.40q", text(args[1]))
	}
	tight, before, wholePlaces, places, after := m[1] != "", m[2], strings.ReplaceAll(m[3], "G", ","), m[4], m[5]
	d = d.Round(int32(len(places)))
	whole, fraction, _ := strings.Cut(d.Abs().StringFixed(int32(len(places))), ".")
	if room := len(wholePlaces) - strings.Count(wholePlaces, ","); len(whole) > room {
		whole, fraction = strings.Repeat("#", room), strings.Repeat("#", len(places))
	}
	if tight {
		fraction = fraction[:max(len(strings.TrimRight(fraction, "0")), strings.LastIndexByte(places, '0')+1)]
	}
	if whole == "0" && fraction != "" {
		whole = ""
	}
	number := fillPlaces(wholePlaces, whole)
	if d.IsNegative() {
		number = "-" + number
	}
	if !tight {
		number = fmt.Sprintf("%*s", len(wholePlaces)+len("-"), number)
	}
	if places != "" {
		number += "." + fraction
	}
	return before + number + after, nil
}

// fillPlaces writes digits into places from the right, and zeros as far as the first 0 of the places.
func fillPlaces(places, digits string) string {
	filled, from := []byte(places), len(places)
	for from > 0 && (digits != "" || strings.Contains(places[:from], "0")) {
		if from--; places[from] == ',' {
			continue
		}
		if filled[from] = '0'; digits != "" {
			filled[from], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return string(filled[from:])
}
