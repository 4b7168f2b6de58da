package numformat

import (
	"testing"
	"unicode/utf8"
)

var examples = []struct {
	code  string
	value float64
	want  string
}{
	{"", 1e15, "1000000000000000"},
	{"General", -0.00001, "-0.00001"},
	{`General" kg"`, 2.5, "2.5 kg"},
	{"0", 2.5, "3"},
	{"0.00", 1.005, "1.01"},
	{"#.##", 4, "4"},
	{"00000", 501, "00501"},
	{"0.0%", 0.1234, "12.3%"},
	{`"$"#,##0.00`, -1234567.891, "-$1,234,567.89"},
	{`_(* #,##0_);_(* \(#,##0\);_(* "-"??_);_(@_)`, -1200, "(1,200)"},
	{"0.0;[Red]0.0", -3, "-3.0"},
	{"0;-0;;@", 0, "0"},
	{`[>=1000000]0.0,,"M";0`, 2500000, "2.5M"},
	{"[<=9999999]###-####;(###) ###-####", 2125550100, "(212) 555-0100"},
	{"0.00E+00", 12345, "1.23E+04"},
	{"# ?/?", 1.5, "1.5"},
	{`0 "days"`, 3, "3 days"},
	{"0.00 EUR", 3, "3.00 EUR"},
	{"0.00 USD", 3, "3.00 USD"},
	{"dd/mm/yy", 45324.7, "2024-02-02"},
	{"[$-409]mmm-yy;@", 45324, "2024-02"},
	{"m/d/yyyy h:mm AM/PM", 45324.75, "2024-02-02 18:00"},
	{"h:mm:ss.000", 0.5, "12:00:00"},
	{"[h]:mm", 1.5, "36:00:00"},
	{"d.m.yyyy", 1, "1900-01-01"},
}

func TestShow(t *testing.T) {
	for _, e := range examples {
		if got := Parse(e.code).Show(e.value, false); got != e.want {
			t.Errorf("%v as %s is %q, want %q", e.value, e.code, got, e.want)
		}
	}
}

func FuzzShow(f *testing.F) {
	for _, e := range examples {
		f.Add(e.code, e.value)
	}
	f.Fuzz(func(t *testing.T, code string, value float64) {
		if got := Parse(code).Show(value, false); got == "" || utf8.ValidString(code) && !utf8.ValidString(got) {
			t.Errorf("got %q", got)
		}
	})
}
