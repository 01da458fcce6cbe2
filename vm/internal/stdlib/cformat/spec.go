// Package cformat writes numbers and strings as the conversions of C's printf
// do, in the dialect of LuaJIT: there are no length modifiers, a width or a
// precision has at most two digits, and exact ties round away from zero.
package cformat

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Spec is one conversion, such as %-8.3f.
type Spec struct {
	// Verb is the conversion's last letter.
	Verb byte

	left, plus, space, alternate, zeros bool

	width     int
	precision int // negative if absent
}

// Parse reads the conversion that starts format, percent sign included, and
// returns what follows it.
func Parse(format string) (s Spec, rest string, err error) {
	rest = format[1:]
	for rest != "" && s.setFlag(rest[0]) {
		rest = rest[1:]
	}
	s.width, rest = twoDigits(rest)
	s.precision = -1
	if strings.HasPrefix(rest, ".") {
		s.precision, rest = twoDigits(rest[1:])
	}
	if rest == "" || strings.IndexByte("diuoxXcaAeEfFgGsqp%", rest[0]) < 0 {
		end := min(len(format), len(format)-len(rest)+1)
		return s, "", fmt.Errorf("invalid option '%s' to 'format'", format[:end])
	}
	s.Verb = rest[0]
	return s, rest[1:], nil
}

func (s *Spec) setFlag(b byte) bool {
	switch b {
	case '-':
		s.left = true
	case '+':
		s.plus = true
	case ' ':
		s.space = true
	case '#':
		s.alternate = true
	case '0':
		s.zeros = true
	default:
		return false
	}
	return true
}

func twoDigits(text string) (n int, rest string) {
	for i := 0; i < 2 && text != "" && '0' <= text[0] && text[0] <= '9'; i++ {
		n, text = 10*n+int(text[0]-'0'), text[1:]
	}
	return n, text
}

// Fit cuts text to the precision, and returns it between the blanks that pad
// it to the width. Both count bytes.
func (s Spec) Fit(text string) (before, kept, after string) {
	if s.precision >= 0 && s.precision < len(text) {
		text = text[:s.precision]
	}
	blanks := strings.Repeat(" ", max(0, s.width-len(text)))
	if s.left {
		return "", text, blanks
	}
	return blanks, text, ""
}

// Quote yields the parts of a Lua string literal that reads as text.
func Quote(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		more, start := yield(`"`), 0
		for i := 0; more && i < len(text); i++ {
			if b := text[i]; b < ' ' || b == 0x7f || b == '"' || b == '\\' {
				more, start = yield(text[start:i]) && yield(escape(b, text[i+1:])), i+1
			}
		}
		if more && yield(text[start:]) {
			yield(`"`)
		}
	}
}

func escape(b byte, following string) string {
	switch {
	case b == '"' || b == '\\' || b == '\n':
		return `\` + string(rune(b))
	case following != "" && '0' <= following[0] && following[0] <= '9':
		return fmt.Sprintf(`\%03d`, b)
	}
	return `\` + strconv.Itoa(int(b))
}
