// Package digits handles numbers in decimal, without rounding them.
package digits

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// A Number is Digits times ten to the Exponent. Digits has no zero at either
// end, so equal numbers are equal as Go values.
type Number struct {
	Negative bool
	Digits   string
	Exponent int
}

// Parse reads a number such as -1.50 or 2e3.
func Parse(text []byte) (n Number, ok bool) {
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(string(text[at+1:]), 10, 16)
		if err != nil {
			return n, false
		}
		text, n.Exponent = text[:at], int(exponent)
	}
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.Negative, text = text[0] == '-', text[1:]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	all := string(whole) + string(fraction)
	if all == "" || strings.Trim(all, "0123456789") != "" {
		return n, false
	}
	trimmed := strings.TrimRight(all, "0")
	n.Exponent += len(all) - len(trimmed) - len(fraction)
	if n.Digits = strings.TrimLeft(trimmed, "0"); n.Digits == "" {
		n = Number{}
	}
	return n, true
}

// Float returns the double nearest to text, or 0 if that is no number.
func Float(text []byte) float64 {
	f, _ := strconv.ParseFloat(string(text), 64)
	return f
}

// Scaled returns n times ten to the scale, if that is an integer of at most the given digits.
func (n Number) Scaled(scale, most int) (string, bool) {
	zeros := n.Exponent + scale
	switch {
	case n.Digits == "":
		return "0", true
	case zeros < 0 || len(n.Digits)+zeros > most:
		return "", false
	case n.Negative:
		return "-" + n.Digits + strings.Repeat("0", zeros), true
	}
	return n.Digits + strings.Repeat("0", zeros), true
}

// Int64 returns n times ten to the scale, if that is such an integer.
func (n Number) Int64(scale int) (int64, bool) {
	text, _ := n.Scaled(scale, 19)
	i, err := strconv.ParseInt(text, 10, 64)
	return i, err == nil
}

// HeldBy reports whether f, a floating number of the given bits, stands for n.
// It must equal an integer, and must print as a fraction does.
func (n Number) HeldBy(f float64, bits int) bool {
	format, precision := byte('e'), -1
	if n.Exponent >= 0 {
		format, precision = 'f', 0
	}
	back, ok := Parse(strconv.AppendFloat(nil, f, format, precision, bits))
	return ok && back == n && (n.Exponent < 0 || f == math.Trunc(f))
}

// Overlong reports whether text has digits that f, the nearest double, loses.
// Doubles that were printed at length, as in 0.100000000000000006, have none.
func Overlong(text []byte, f float64) bool {
	var room [32]byte
	if math.IsInf(f, 0) {
		return bytes.ContainsAny(text, "0123456789")
	} else if len(text) < 17 || bytes.Equal(text, strconv.AppendFloat(room[:0], f, 'f', -1, 64)) {
		return false
	}
	n, ok := Parse(text)
	if !ok || len(n.Digits) <= 15 || n.HeldBy(f, 64) {
		return false
	}
	back, _ := Parse(strconv.AppendFloat(room[:0], f, 'e', min(len(n.Digits), 800)-1, 64))
	return back != n
}

// AppendPoint appends an integer with a point before its last scale digits.
func AppendPoint(dst, integer []byte, scale int) []byte {
	if integer[0] == '-' {
		dst, integer = append(dst, '-'), integer[1:]
	}
	switch whole := len(integer) - scale; {
	case scale <= 0 && integer[0] == '0':
		return append(dst, '0')
	case scale <= 0:
		return append(append(dst, integer...), strings.Repeat("0", -scale)...)
	case whole > 0:
		return append(append(append(dst, integer[:whole]...), '.'), integer[whole:]...)
	default:
		return append(append(append(dst, "0."...), strings.Repeat("0", -whole)...), integer...)
	}
}

// Small returns a big-endian integer in two's complement, if it fits 64 bits.
func Small(raw []byte) (n int64, fits bool) {
	if len(raw) > 0 {
		n = int64(int8(raw[0])) >> 8
	}
	for _, b := range raw {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(b)
	}
	return n, true
}

// AppendInteger appends the digits of a big-endian integer in two's complement.
func AppendInteger(dst, raw []byte) []byte {
	if n, fits := Small(raw); fits {
		return strconv.AppendInt(dst, n, 10)
	}
	var n big.Int
	if n.SetBytes(raw); raw[0] >= 0x80 {
		n.Sub(&n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return n.Append(dst, 10)
}

// PutInteger is the inverse of AppendInteger. It fills raw, and reports whether the integer fits.
func PutInteger(raw []byte, integer string) bool {
	if n, err := strconv.ParseInt(integer, 10, 64); err == nil {
		rest := n
		for i := len(raw) - 1; i >= 0; i-- {
			raw[i], rest = byte(rest), rest>>8
		}
		back, _ := Small(raw)
		return back == n
	}
	n, ok := new(big.Int).SetString(integer, 10)
	if !ok || n.BitLen() >= 8*len(raw) {
		return false
	}
	if n.Sign() < 0 {
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	n.FillBytes(raw)
	return true
}
