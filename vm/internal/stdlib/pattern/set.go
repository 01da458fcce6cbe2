package pattern

import (
	"errors"
	"strings"
)

// byteSet has one bit for each value of a byte.
type byteSet [4]uint64

func setOf(b byte) (s byteSet) {
	s[b>>6] = 1 << (b & 63)
	return s
}

func (s *byteSet) has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

func (s *byteSet) overlaps(t *byteSet) bool {
	return s[0]&t[0]|s[1]&t[1]|s[2]&t[2]|s[3]&t[3] != 0
}

func (s *byteSet) add(t byteSet) {
	for i := range s {
		s[i] |= t[i]
	}
}

func (s *byteSet) addRange(first, last byte) {
	for b := int(first); b <= int(last); b++ {
		s[b>>6] |= 1 << (b & 63)
	}
}

func (s *byteSet) complement() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

// classRanges gives each class of the C locale as pairs of first and last
// bytes.
var classRanges = [256]string{
	'a': "AZaz",
	'c': "\x00\x1f\x7f\x7f",
	'd': "09",
	'g': "!~",
	'l': "az",
	'p': "!/:@[`{~",
	's': "\t\r  ",
	'u': "AZ",
	'w': "09AZaz",
	'x': "09AFaf",
	'z': "\x00\x00",
}

// escaped returns what b stands for after a percent sign: a class, the
// complement of one, or itself.
func escaped(b byte) (set byteSet) {
	const lowerCase = 'a' - 'A'
	ranges := classRanges[b|lowerCase]
	if ranges == "" {
		return setOf(b)
	}
	for i := 0; i < len(ranges); i += 2 {
		set.addRange(ranges[i], ranges[i+1])
	}
	if b&lowerCase == 0 {
		return set.complement()
	}
	return set
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// parseSet reads the class of single bytes that starts source, and returns
// its width.
func parseSet(source string) (set byteSet, width int, err error) {
	switch source[0] {
	case '.':
		return set.complement(), 1, nil
	case '[':
		return parseBrackets(source)
	case '%':
		if len(source) == 1 {
			return set, 0, errors.New("malformed pattern (ends with '%')")
		}
		return escaped(source[1]), 2, nil
	}
	return setOf(source[0]), 1, nil
}

func parseBrackets(source string) (set byteSet, width int, err error) {
	inside, negated := strings.CutPrefix(source[1:], "^")
	end := closingBracket(inside)
	if end < 0 {
		return set, 0, errors.New("malformed pattern (missing ']')")
	}
	for i := 0; i < end; {
		switch {
		case inside[i] == '%':
			set.add(escaped(inside[i+1]))
			i += 2
		case i+2 < end && inside[i+1] == '-':
			set.addRange(inside[i], inside[i+2])
			i += 3
		default:
			set.add(setOf(inside[i]))
			i++
		}
	}
	if negated {
		set = set.complement()
	}
	return set, len(source) - len(inside) + end + 1, nil
}

// closingBracket finds the first ] that is neither escaped nor the set's first
// member.
func closingBracket(inside string) int {
	for i := 0; i < len(inside); i++ {
		if inside[i] == '%' {
			i++
		} else if inside[i] == ']' && i > 0 {
			return i
		}
	}
	return -1
}
