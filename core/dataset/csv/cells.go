package csv

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// readings is the set of things that a cell could be.
type readings uint8

const (
	asBool         readings = 1 << iota
	asPointNumber           // 1,234.5
	asPointInteger          // 1,234
	asCommaNumber           // 1.234,5
	asCommaInteger          // 1.234

	asNumber   = asPointNumber | asCommaNumber
	asAnything = asCommaInteger<<1 - 1
)

// isNull reports whether trimmed text is how some program writes a missing
// number. In a column of strings it is a string like any other.
func isNull(text []byte) bool {
	switch string(text) {
	case "", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", `\N`:
		return true
	}
	return false
}

func parseBool(text []byte) (truth, ok bool) {
	truth = bytes.EqualFold(text, []byte("true"))
	return truth, truth || bytes.EqualFold(text, []byte("false"))
}

// A number is the value of a cell, with the integer exact if there is one.
type number struct {
	float   float64
	integer int64
	whole   bool
}

// readingsOf returns those of the possible readings that fit trimmed text.
func readingsOf(text []byte, possible readings) (r readings) {
	if _, ok := parseBool(text); ok {
		return asBool & possible
	}
	n, ok := parseNumber(text, '.', true)
	if ok {
		if r |= asPointNumber; n.whole {
			r |= asPointInteger
		}
	}
	if bytes.ContainsAny(text, ".,") {
		n, ok = parseNumber(text, ',', true)
	}
	if ok {
		if r |= asCommaNumber; n.whole {
			r |= asCommaInteger
		}
	}
	return r & possible
}

// parseNumber reads a number whose thousands may be set apart. If it is wary,
// it refuses what is more likely a code, and would change as a number: digits
// after a leading zero, and integers beyond 64 bits.
func parseNumber(text []byte, decimal byte, wary bool) (n number, ok bool) {
	var room [40]byte
	plain, ok := ungroup(room[:0], text, decimal)
	if !ok {
		return n, false
	}
	digits := bytes.TrimLeft(plain, "+-")
	if len(digits) == 0 || wary && len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9 {
		return n, false
	}
	n.whole = true
	for _, c := range digits {
		if c == '_' || c|0x20 == 'x' { // Go's spellings, and nobody else's
			return n, false
		}
		n.whole = n.whole && c-'0' <= 9
	}
	var err error
	if n.whole {
		if n.integer, err = strconv.ParseInt(string(plain), 10, 64); err == nil || wary {
			n.float = float64(n.integer)
			return n, err == nil
		}
	}
	n.whole = false
	n.float, err = strconv.ParseFloat(string(plain), 64)
	return n, err == nil
}

// ungroup appends text as Go would spell it, if its groups of digits are well formed.
func ungroup(dst, text []byte, decimal byte) ([]byte, bool) {
	if rest, ok := bytes.CutPrefix(text, []byte("\u2212")); ok {
		dst, text = append(dst, '-'), rest
	}
	digits, grouped := 0, false
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case '0' <= r && r <= '9':
			dst, digits = append(dst, text[0]), digits+1
		case len(dst) == 0 && (r == '-' || r == '+'):
			dst = append(dst, text[0])
		case r == rune('.'+','-decimal) || r == '\u00a0' || r == '\u202f':
			if digits == 0 || digits > 3 || grouped && digits != 3 || !grouped && dst[len(dst)-digits] == '0' {
				return nil, false
			}
			digits, grouped = 0, true
		default:
			if text[0] == decimal {
				dst, text = append(dst, '.'), text[1:]
			}
			return append(dst, text...), !grouped || digits == 3
		}
		text = text[size:]
	}
	return dst, !grouped || digits == 3
}

// isFormula reports whether a spreadsheet would run text, if it were not for any
// apostrophes at its start. Counting those keeps the escape reversible.
func isFormula(text []byte) bool {
	text = bytes.TrimLeft(text, "'")
	if len(text) > 0 && (text[0] == '\t' || text[0] == '\r') {
		return true
	}
	r, _ := utf8.DecodeRune(bytes.TrimSpace(text))
	switch r {
	case '=', '+', '-', '@', '＝', '＋', '－', '＠':
		return true
	}
	return false
}

// unescape removes the apostrophe that kept text from being a formula.
func unescape(text []byte) []byte {
	if len(text) > 0 && text[0] == '\'' && isFormula(text) {
		return text[1:]
	}
	return text
}
