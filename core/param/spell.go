package param

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// AppendText appends the dictionary as ncnn's text, with no line break.
//
// Text cannot spell every value. An infinity is written as the largest finite
// float, and a NaN as the int that has its bits. A string with a quote, a line
// break or a NUL, which only binary input can bring, is an error.
func (d *Dict) AppendText(b []byte) ([]byte, error) {
	entries := d.list()
	for _, e := range entries {
		if e.kind == KindString && !spellable(e.data) {
			return b, fmt.Errorf("id %d: in text, %w", e.id, errUnspellable)
		}
	}
	return appendEntries(b, entries), nil
}

// String returns the text, made safe to show on a terminal.
func (d *Dict) String() string { return printable(string(appendEntries(nil, d.list()))) }

func appendEntries(b []byte, entries []entry) []byte {
	for i, e := range entries {
		if i > 0 {
			b = append(b, ' ')
		}
		key := int64(e.id)
		if e.kind.IsArray() {
			key = arrayKey - key
		}
		b = append(strconv.AppendInt(b, key, 10), '=')
		switch {
		case e.kind == KindString && canBeBare(e.data):
			b = append(b, e.data...)
		case e.kind == KindString:
			b = append(append(append(b, '"'), e.data...), '"')
		case e.kind.IsArray():
			if b = strconv.AppendInt(b, int64(e.Len()), 10); e.Len() > 0 {
				b = appendNumbers(append(b, ','), e.Value)
			}
		default:
			b = appendNumber(b, e.Value)
		}
	}
	return b
}

// canBeBare reports whether a string needs no quotes. They are left off where
// possible, since ncnn has had faults in reading them.
func canBeBare(s string) bool {
	head, _, _ := strings.Cut(s, ",")
	_, isNumber := nonFinite(head)
	return s != "" && isLetter(s[0]) && !isNumber && !hasBlank(s)
}

// quotesMisread reports whether a string meets one of those faults.
func quotesMisread(s string) bool {
	plain := strings.IndexAny(s, ", ")
	return !canBeBare(s) && (plain == 0 || plain < 0 && len(s) == classicNumber-1)
}

func hasBlank(s string) bool { return strings.ContainsAny(s, " \t\n\v\f\r") }

func appendNumbers(b []byte, v Value) []byte {
	if !v.kind.IsArray() {
		return appendNumber(b, v)
	}
	for i := range v.Len() {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendNumber(b, v.At(i))
	}
	return b
}

func appendNumber(b []byte, v Value) []byte {
	f := v.Number()
	if v.kind == KindInt || math.IsNaN(f) {
		return strconv.AppendInt(b, int64(int32(v.word)), 10)
	}
	f = max(-math.MaxFloat32, min(f, math.MaxFloat32))
	var room [64]byte
	short := strconv.AppendFloat(room[:0], f, 'f', -1, 32)
	if bytes.IndexByte(short, '.') < 0 {
		short = append(short, ".0"...)
	}
	if readsBack(string(short), float32(f)) {
		return append(b, short...)
	}
	return strconv.AppendFloat(b, f, 'e', 8, 32)
}

// readsBack reports whether ncnn is sure to read a plain decimal as f. It takes
// nine digits on each side of the point, and its arithmetic is a few roundings
// of a float64 away from exact, which matters halfway between two floats.
func readsBack(decimal string, f float32) bool {
	const slack = 1e-12
	whole, fraction, _ := floatDigits(decimal)
	if whole > 9 || fraction > 9 || len(decimal) > classicNumber {
		return false
	}
	exact, _ := strconv.ParseFloat(decimal, 64)
	return float32(exact*(1-slack)) == f && float32(exact*(1+slack)) == f
}
