package cformat

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// AppendNumber appends f under any of the numeric conversions, or %c.
func (s Spec) AppendNumber(dst []byte, f float64) []byte {
	start := len(dst)
	switch s.Verb {
	case 'c':
		s.zeros = false
		return s.pad(dst, "", 0, []byte{byte(truncate(f))})
	case 'd', 'i', 'u', 'o', 'x', 'X':
		if s.Verb != 'd' && s.Verb != 'i' && f >= 1<<63 && f < 1<<64 {
			return s.AppendInteger(dst, uint64(f), false)
		}
		n := truncate(f)
		return s.AppendInteger(dst, uint64(max(n, -n)), n < 0)
	default:
		dst = s.appendFloat(dst, f)
	}
	if s.Verb < 'a' {
		copy(dst[start:], bytes.ToUpper(dst[start:]))
	}
	return dst
}

// truncate converts as x86-64 does on every CPU: what does not fit becomes
// the most negative integer.
func truncate(f float64) int64 {
	if f >= -1<<63 && f < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

// IsInteger reports whether the conversion is one of a whole number.
func (s Spec) IsInteger() bool { return strings.IndexByte("diuoxX", s.Verb) >= 0 }

// AppendInteger is AppendNumber for a whole number that a float may not hold.
func (s Spec) AppendInteger(dst []byte, n uint64, negative bool) []byte {
	base, prefix := 10, ""
	if s.Verb == 'd' || s.Verb == 'i' {
		prefix = s.sign(negative)
	} else if negative {
		n = -n
	}
	switch s.Verb {
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; s.alternate && n != 0 {
			prefix = "0x"
		}
	}

	var room [24]byte
	digits := strconv.AppendUint(room[:0], n, base)
	if n == 0 && s.precision == 0 {
		digits = nil
	}
	leading := max(0, s.precision-len(digits))
	if base == 8 && s.alternate && (n != 0 || digits == nil) {
		leading = max(1, leading)
	}
	if s.zeros = s.zeros && s.precision < 0; s.Verb == 'X' {
		prefix, digits = strings.ToUpper(prefix), bytes.ToUpper(digits)
	}
	return s.pad(dst, prefix, leading, digits)
}

func (s Spec) appendFloat(dst []byte, f float64) []byte {
	prefix := s.sign(math.Signbit(f))
	if f = math.Abs(f); !(f <= math.MaxFloat64) {
		s.zeros = false
		if math.IsNaN(f) {
			return s.pad(dst, "", 0, []byte("nan"))
		}
		return s.pad(dst, prefix, 0, []byte("inf"))
	}

	var room [64]byte
	body, marker := room[:0], byte('e')
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch s.Verb {
	case 'a', 'A':
		body, prefix, marker = hexadecimal(body, f, s.precision), prefix+"0x", 'p'
	case 'e', 'E':
		body = decimal(body, f, 'e', precision)
	case 'f', 'F':
		body = decimal(body, f, 'f', precision)
	default:
		body = general(body, f, max(1, precision), s.alternate)
	}
	if s.alternate && bytes.IndexByte(body, '.') < 0 {
		body = slices.Insert(body, mantissaEnd(body, marker), '.')
	}
	return s.pad(dst, prefix, 0, body)
}

func (s Spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.plus:
		return "+"
	case s.space:
		return " "
	}
	return ""
}

// pad appends a prefix, some zeros and a body, filled out to the width.
func (s Spec) pad(dst []byte, prefix string, zeros int, body []byte) []byte {
	before, after := max(0, s.width-len(prefix)-zeros-len(body)), 0
	if s.left {
		before, after = 0, before
	} else if s.zeros {
		before, zeros = 0, zeros+before
	}
	dst = append(repeat(dst, ' ', before), prefix...)
	return repeat(append(repeat(dst, '0', zeros), body...), ' ', after)
}

func repeat(dst []byte, b byte, count int) []byte {
	for range count {
		dst = append(dst, b)
	}
	return dst
}

// hexadecimal is %a without its 0x, written over room.
func hexadecimal(room []byte, f float64, precision int) []byte {
	text := strconv.AppendFloat(room[:0], f, 'x', precision, 64)[len("0x"):]
	// Go gives the exponent two digits at least, and C one.
	if first := mantissaEnd(text, 'p') + len("p+"); text[first] == '0' {
		return slices.Delete(text, first, first+1)
	}
	return text
}

// general is %g, written over room.
func general(room []byte, f float64, digits int, keepZeros bool) []byte {
	text := decimal(room, f, 'e', digits-1)
	if e := exponent(text); -4 <= e && e < digits {
		text = decimal(room, f, 'f', digits-1-e)
	}
	if keepZeros || bytes.IndexByte(text, '.') < 0 {
		return text
	}
	end := mantissaEnd(text, 'e')
	mantissa := bytes.TrimSuffix(bytes.TrimRight(text[:end], "0"), []byte("."))
	return append(mantissa, text[end:]...)
}

// decimal is %e or %f, written over room. strconv rounds an exact tie to the
// even digit; where that was downwards, the digit is raised, which cannot
// carry.
func decimal(room []byte, f float64, verb byte, precision int) []byte {
	text := strconv.AppendFloat(room[:0], f, verb, precision, 64)
	// A tie at the n-th decimal place is an odd multiple of 2^-(n+1).
	if f == 0 || lowestBit(f) != exponent(text)-precision-1 {
		return text
	}
	const extra = 40 // enough to show every digit of such a number
	exact := strconv.AppendFloat(nil, f, verb, precision+extra, 64)
	exact = exact[:mantissaEnd(exact, 'e')]
	kept, dropped := exact[:len(exact)-extra], exact[len(exact)-extra:]
	kept = bytes.TrimSuffix(kept, []byte("."))
	if string(bytes.TrimRight(dropped, "0")) == "5" && bytes.HasPrefix(text, kept) {
		text[len(kept)-1]++
	}
	return text
}

// lowestBit returns the k for which f is an odd multiple of 2^k.
func lowestBit(f float64) int {
	fraction, exp := math.Frexp(f)
	return exp - 53 + bits.TrailingZeros64(uint64(fraction*(1<<53)))
}

func mantissaEnd(text []byte, marker byte) int {
	if i := bytes.IndexByte(text, marker); i >= 0 {
		return i
	}
	return len(text)
}

// exponent returns the decimal exponent written in text, or 0.
func exponent(text []byte) int {
	end := mantissaEnd(text, 'e')
	if end == len(text) {
		return 0
	}
	e, _ := strconv.Atoi(string(text[end+1:]))
	return e
}
