package param

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wicklua/wick/core/work"
)

// pollEvery is how many elements a loop handles between looks at its Env.
const pollEvery = 1 << 14

// A scanner walks over text. The names that it returns share the text's memory.
type scanner struct {
	env       *work.Env
	text      string
	at        int
	line      int
	lineStart int
	layer     string // for errors
	steps     int
	array     arrayBuilder
	// misread is set by a number that ncnn, until September 2026, got wrong.
	misread bool
}

func newScanner(env *work.Env, text string) scanner {
	// Text that was compiled into a program ends with a NUL.
	return scanner{env: env, text: strings.TrimSuffix(strings.TrimPrefix(text, "\ufeff"), "\x00"), line: 1}
}

func isBlank(c byte) bool {
	return c == ' ' || c-'\t' <= '\r'-'\t'
}
func isBreak(c byte) bool  { return c == '\n' || c == '\r' }
func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

func (s *scanner) failAt(at int, err error) error {
	if line, _, _ := strings.Cut(s.text[s.lineStart:], "\n"); strings.Contains(line, "\u00a0") {
		err = fmt.Errorf("%w (the line has no-break spaces, which ncnn does not take for blanks)", err)
	}
	return &Error{Line: s.line, Column: utf8.RuneCountInString(s.text[s.lineStart:at]) + 1, Layer: s.layer, Err: err}
}

func (s *scanner) poll() error {
	if s.steps++; s.steps%pollEvery != 0 {
		return nil
	}
	return s.env.Err()
}

// peek returns the next byte, or a line break at the end.
func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return '\n'
}

// moreInLine skips blanks, and reports whether the line goes on after them.
func (s *scanner) moreInLine() bool {
	for {
		c := s.peek()
		if !isBlank(c) || isBreak(c) {
			return !isBreak(c)
		}
		s.at++
	}
}

// more skips blanks and line breaks, and reports whether anything follows.
func (s *scanner) more() bool {
	for !s.moreInLine() {
		if s.at == len(s.text) {
			return false
		}
		if strings.HasPrefix(s.text[s.at:], "\r\n") {
			s.at++
		}
		s.at++
		s.line, s.lineStart = s.line+1, s.at
	}
	return true
}

// word returns the next run of anything but blanks, or "" at the end of a line.
func (s *scanner) word() string {
	s.moreInLine()
	return s.until(' ')
}

// until returns the text up to a blank or the given byte.
func (s *scanner) until(stop byte) string {
	text, start, end := s.text, s.at, s.at
	for end < len(text) && text[end] != stop && !isBlank(text[end]) {
		end++
	}
	s.at = end
	return text[start:end]
}

// nextWord returns what word would, and stays where it is.
func (s *scanner) nextWord() string {
	word := s.word()
	s.at -= len(word)
	return word
}

// digitsAt reads up to nine digits, which cannot overflow.
func (s *scanner) digitsAt(at int) (n int32, end int) {
	text := s.text[:min(len(s.text), at+9)]
	for end = at; end < len(text) && isDigit(text[end]); end++ {
		n = n*10 + int32(text[end]-'0')
	}
	return n, end
}

// parseInt reads a decimal integer. One beyond 32 bits comes out as some other
// number beyond 32 bits.
func parseInt(token string) (n int64, ok bool) {
	digits := unsigned(token)
	for i := range len(digits) {
		if !isDigit(digits[i]) {
			return 0, false
		}
		n = min(n*10+int64(digits[i]-'0'), 1<<40)
	}
	if digits != "" && token[0] == '-' {
		n = -n
	}
	return n, digits != ""
}

func unsigned(token string) string {
	if token != "" && (token[0] == '-' || token[0] == '+') {
		return token[1:]
	}
	return token
}

// nonFinite reads the words that converters print for infinity and NaN.
func nonFinite(token string) (Value, bool) {
	var v Value
	switch word := unsigned(token); {
	case strings.EqualFold(word, "inf"), strings.EqualFold(word, "infinity"):
		v = Float(float32(math.Inf(1)))
	case strings.EqualFold(word, "nan"):
		v = Value{kind: KindFloat, word: 0x7fc00000}
	default:
		return v, false
	}
	if token[0] == '-' {
		v.word |= 1 << 31
	}
	return v, true
}

// The most characters of a number that ncnn reads: now, and until September 2026.
const (
	maxNumber     = 127
	classicNumber = 15
)

// number reads a token as an int or, if it has a point or an exponent, a float.
func (s *scanner) number(token string) (Value, error) {
	if len(token) > classicNumber {
		if s.misread = true; len(token) > maxNumber {
			return Value{}, fmt.Errorf("%s is longer than the %d characters that a number may have", quote(token), maxNumber)
		}
	}
	if n, ok := parseInt(token); ok {
		if n != int64(int32(n)) {
			return Value{}, fmt.Errorf("%s is out of range for a 32-bit int", token)
		}
		return Int(int32(n)), nil
	}
	if token == "" {
		return Value{}, errors.New("a number is missing")
	}
	whole, fraction, plain := floatDigits(token)
	if !plain {
		if v, ok := nonFinite(token); ok {
			return v, nil
		}
		return Value{}, fmt.Errorf("%s is not a number", quote(token))
	}
	f, err := strconv.ParseFloat(token, 32)
	if errors.Is(err, strconv.ErrRange) {
		return Value{}, fmt.Errorf("%s is out of range for a 32-bit float", token)
	} else if err != nil {
		return Value{}, fmt.Errorf("%s is not a number", quote(token))
	}
	// ncnn gathered each run of digits in 32 bits.
	s.misread = s.misread || fraction > 9 || whole > 9 && math.Abs(f) >= 1<<32
	return Float(float32(f)), nil
}

// floatDigits counts the digits before and after the point, and reports whether
// only an exponent follows. That shuts out Go's hexadecimal and underscores.
func floatDigits(token string) (whole, fraction int, plain bool) {
	rest := unsigned(token)
	for whole < len(rest) && isDigit(rest[whole]) {
		whole++
	}
	rest = strings.TrimPrefix(rest[whole:], ".")
	for fraction < len(rest) && isDigit(rest[fraction]) {
		fraction++
	}
	if rest = rest[fraction:]; rest == "" {
		return whole, fraction, true
	}
	_, ok := parseInt(rest[1:])
	return whole, fraction, ok && rest[0]|0x20 == 'e'
}
