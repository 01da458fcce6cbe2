package cformat

import (
	"math"
	"testing"
)

var examples = []struct {
	format string
	value  float64
	want   string
}{
	{"%d", -3.9, "-3"},
	{"%+05d", 12, "+0012"},
	{"%-5d", 12, "12   "},
	{"%08.3d", 5, "     005"},
	{"%.0d", 0, ""},
	{"%d", math.NaN(), "-9223372036854775808"},
	{"%x", -1, "ffffffffffffffff"},
	{"%u", 1 << 63, "9223372036854775808"},
	{"%#06X", 255, "0X00FF"},
	{"%#o", 8, "010"},
	{"%3c", 200, "  \xc8"},
	{"%010.2f", -1.5, "-000001.50"},
	{"%.0f", 0.5, "1"},
	{"%.0f", 2.5, "3"},
	{"%.0f", 9.5, "10"},
	{"%.2f", 0.125, "0.13"},
	{"%.2f", 2.675, "2.67"},
	{"%.0e", 25, "3e+01"},
	{"%.0e", 2500, "3e+03"},
	{"%.0e", 95, "1e+02"},
	{"%.0e", 21, "2e+01"},
	{"%#.0e", 1, "1.e+00"},
	{"%g", 100000, "100000"},
	{"%g", 999999.5, "1e+06"},
	{"%G", 1.5e-7, "1.5E-07"},
	{"%g", math.Copysign(0, -1), "-0"},
	{"%#g", 1, "1.00000"},
	{"%.2g", 0.125, "0.13"},
	{"%a", 1.5, "0x1.8p+0"},
	{"%A", 255.5, "0X1.FFP+7"},
	{"%06f", math.Inf(-1), "  -inf"},
	{"%+F", math.NaN(), "NAN"},
}

func TestNumbers(t *testing.T) {
	for _, e := range examples {
		spec, rest, err := Parse(e.format)
		if got := string(spec.AppendNumber(nil, e.value)); got != e.want || rest != "" || err != nil {
			t.Errorf("%s of %v: got %q, %q, %v; want %q", e.format, e.value, got, rest, err, e.want)
		}
	}
}

func TestInvalidConversions(t *testing.T) {
	for format, shown := range map[string]string{"%": "%", "%y!": "%y", "%100d": "%100", "%ld": "%l", "%.": "%."} {
		if _, _, err := Parse(format); err == nil || err.Error() != "invalid option '"+shown+"' to 'format'" {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func FuzzConversion(f *testing.F) {
	for _, e := range examples {
		f.Add(e.format[1:], e.value)
	}
	f.Fuzz(func(t *testing.T, format string, value float64) {
		spec, _, err := Parse("%" + format)
		if err != nil {
			return
		}
		before, kept, after := spec.Fit(format)
		for _, text := range []string{string(spec.AppendNumber(nil, value)), before + kept + after} {
			if len(text) < spec.width {
				t.Errorf("%%%s gave %q, which is narrower than its width", format, text)
			}
		}
	})
}
