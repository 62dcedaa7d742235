package algebra

import (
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
