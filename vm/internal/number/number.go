// Package number converts between numbers and text as LuaJIT does.
package number

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// digits is the precision of Lua's "%.14g".
const digits = 14

// Format returns f as Lua prints it.
func Format(f float64) string {
	if n := int64(f); n != 0 && float64(n) == f && math.Abs(f) < 1e14 {
		return strconv.FormatInt(n, 10)
	}
	var buf [24]byte
	return string(Append(buf[:0], f))
}

// Append appends the text of f to dst.
func Append(dst []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case f != 0 && math.Abs(f) < 1e14 && f == math.Trunc(f):
		return strconv.AppendInt(dst, int64(f), 10)
	case isTie(f):
		// LuaJIT rounds a tie away from zero, and Go to the even digit.
		f = math.Nextafter(f, 2*f)
	}
	return strconv.AppendFloat(dst, f, 'g', digits, 64)
}

// isTie reports whether f lies exactly between two 14-digit decimals.
func isTie(f float64) bool {
	// More than 22 binary places, or 22 trailing zeros, need too many digits.
	if scaled := f * (1 << 22); scaled != math.Trunc(scaled) || math.Abs(f) > 1e38 {
		return false
	}
	var buf [80]byte
	text := strconv.AppendFloat(buf[:0], math.Abs(f), 'e', 60, 64)
	rest := text[len(".")+digits : len("0.")+60]
	return strings.TrimRight(string(rest), "0") == "5"
}

// Parse reads a numeral as tonumber does: decimal, hexadecimal (with an
// optional fraction and exponent) or binary, "inf" or "nan", with an optional
// sign and surrounding white space.
func Parse(s string) (float64, bool) {
	s = strings.Trim(s, " \t\n\v\f\r")
	sign := 1.0
	if s != "" && (s[0] == '-' || s[0] == '+') {
		if s[0] == '-' {
			sign = -1
		}
		s = s[1:]
	}
	f, ok := parseUnsigned(s)
	return math.Copysign(f, sign), ok
}

func parseUnsigned(s string) (float64, bool) {
	if s == "" || s[0] == '-' || s[0] == '+' || strings.IndexByte(s, '_') >= 0 {
		return 0, false
	}
	if len(s) > 2 && s[0] == '0' {
		switch s[1] {
		case 'b', 'B':
			n, err := strconv.ParseUint(s[2:], 2, 64)
			return float64(n), err == nil
		case 'x', 'X':
			if !strings.ContainsAny(s, "pP") {
				s += "p0" // Go insists on the exponent.
			}
		}
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}
