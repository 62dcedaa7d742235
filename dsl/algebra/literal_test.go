package algebra

import (
	"cmp"
	"strings"
	"testing"
)

func TestParseDatum(t *testing.T) {
	money, code := Type{Kind: KindNumeric, Size: 4, Scale: 2}, Type{Kind: KindChar, Size: 2}
	for _, test := range []struct {
		t                 Type
		text, want, cause string
	}{
		{t: Boolean, text: " YES ", want: "true"},
		{t: Boolean, text: "o", cause: "not a valid boolean"},
		{t: Integer, text: "+007", want: "7"},
		{t: Integer, text: "2147483648", cause: "out of range"},
		{t: Numeric, text: "1,5", cause: "comma"},
		{t: Numeric, text: "-.50", want: "-0.50"},
		{t: Numeric, text: "1.5e2", want: "150"},
		{t: Numeric, text: "1e200000", cause: "out of range"},
		{t: money, text: "1.005", want: "1.01"},
		{t: money, text: "99.995", cause: "out of range"},
		{t: Double, text: "1000000000000000", want: "1e+15"},
		{t: code, text: "é   ", want: "é"},
		{t: code, text: "abc", cause: "too long"},
		{t: Date, text: "2024/2/3", want: "2024-02-03"},
		{t: Date, text: "3-Feb-2024", want: "2024-02-03"},
		{t: Date, text: "February 3, 2024", want: "2024-02-03"},
		{t: Date, text: "13.02.2024", want: "2024-02-13"},
		{t: Date, text: "01/02/2024", cause: "ambiguous"},
		{t: Date, text: "2023-02-29", cause: "no such day"},
		{t: Timestamp, text: "2024-02-03T04:05:06.70Z", want: "2024-02-03 04:05:06.7"},
		{t: Timestamp, text: "2024-02-03 12:05 AM", want: "2024-02-03 00:05:00"},
		{t: Timestamptz, text: "2024-02-03T04:05:06.70+05:30", want: "2024-02-02 22:35:06.7+00"},
		{t: Timestamptz, text: "2024-02-03 04:05", want: "2024-02-03 04:05"},
		{t: Date, text: "0044-03-15 bc", want: "0044-03-15 BC"},
		{t: Date, text: "0001-02-29 BC", want: "0001-02-29 BC"},
		{t: Date, text: "0000-01-01", cause: "no year 0"},
		{t: Date, text: "4714-11-23 BC", cause: "out of range"},
		{t: Date, text: "5874897-12-31", want: "5874897-12-31"},
		{t: Timestamp, text: "294277-01-01", cause: "out of range"},
		{t: Timestamp, text: "0044-03-15 BC 12:00", want: "0044-03-15 12:00:00 BC"},
		{t: Timestamptz, text: "1800-01-01 07:03:58-04:56:02", want: "1800-01-01 12:00:00+00"},
		{t: Timestamptz, text: "0001-01-01 00:30:00+01", want: "0001-12-31 23:30:00+00 BC"},
		{t: Interval, text: "-Infinity", want: "-infinity"},
		{t: Bytea, text: `a\\\001é`, want: `\x615c01c3a9`},
		{t: Bytea, text: `\xDE AD`, want: `\xdead`},
		{t: TimeOfDay, text: "1:05 PM", want: "13:05:00"},
		{t: Interval, text: "P1Y2M3DT4H5M6S", want: "1 year 2 mons 3 days 04:05:06"},
		{t: Interval, text: "1.5 months ago", want: "-1 mons -15 days"},
		{t: Interval, text: "-1 day +2:00", want: "-1 days +02:00:00"},
		{t: Interval, text: "1 fortnight", cause: "not a valid interval"},
	} {
		got, err := ParseDatum(test.t, test.text)
		if test.cause != "" {
			if err == nil || !strings.Contains(err.Error(), test.cause) {
				t.Errorf("%s %q: got %v, want an error with %q", test.t, test.text, err, test.cause)
			}
			continue
		}
		if again, _ := ParseDatum(test.t, got.Text); err != nil || got.Text != test.want || again != got {
			t.Errorf("%s %q: got %v then %v, %v; want %q", test.t, test.text, got, again, err, test.want)
		}
	}
}

func TestMomentsAreOrdered(t *testing.T) {
	var rising []Datum
	for _, text := range []string{
		"-infinity", "0044-03-15 BC", "0044-03-15 00:00:00.000001 BC", "0002-12-31 23:59:59.999999 BC", "0001-01-01 BC",
		"0001-12-31 23:59:59.999999 BC", "0001-01-01", "9999-12-31 23:59:59.999999", "10000-01-01", "infinity",
	} {
		d, err := ParseDatum(Timestamp, text)
		if err != nil {
			t.Fatal(err)
		}
		rising = append(rising, d)
	}
	for i, a := range rising {
		for j, b := range rising {
			if got := CompareData(KindTimestamp, a, b); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s: got %d", a.Text, b.Text, got)
			}
		}
	}
}
