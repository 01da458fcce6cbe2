package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// opening passes the start of a long bracket, such as [==[, and counts its signs.
func (l *lexer) opening() (level int, ok bool) {
	if l.peek(0) != '[' {
		return 0, false
	}
	for l.peek(1+level) == '=' {
		level++
	}
	if l.peek(1+level) != '[' {
		return 0, false
	}
	l.next += level + 2
	return level, true
}

// longString reads what follows an opening bracket. Every line ending becomes LF.
func (l *lexer) longString(level int, what string) string {
	if isNewline(l.peek(0)) {
		l.newline()
	}
	closing := "]" + strings.Repeat("=", level) + "]"
	length := strings.Index(l.source[l.next:], closing)
	end := l.next + length
	if length < 0 {
		end = len(l.source)
	}
	var value strings.Builder
	for {
		run := strings.IndexAny(l.source[l.next:end], "\r\n")
		if run < 0 {
			break
		}
		value.WriteString(l.source[l.next : l.next+run])
		value.WriteByte('\n')
		l.next += run
		l.newline()
	}
	if length < 0 {
		l.failAtEnd("unfinished long " + what)
	}
	value.WriteString(l.source[l.next:end])
	l.next = end + len(closing)
	return value.String()
}

func (l *lexer) quoted() string {
	start, quote := l.next, l.peek(0)
	l.next++
	var escaped []byte // the value up to plain, if there was an escape
	for plain := l.next; ; {
		switch c := l.peek(0); {
		case l.atEnd() || isNewline(c):
			l.fail(start, "unfinished string")
		case c == quote:
			l.next++
			return string(escaped) + l.source[plain:l.next-1]
		case c == '\\':
			escaped = l.escape(append(escaped, l.source[plain:l.next]...))
			plain = l.next
		default:
			l.next++
		}
	}
}

// escape reads an escape sequence, and appends what it stands for.
func (l *lexer) escape(value []byte) []byte {
	const letters, meanings = `abfnrtv\"'`, "\a\b\f\n\r\t\v\\\"'"
	start := l.next
	l.next++
	switch c := l.peek(0); {
	case strings.IndexByte(letters, c) >= 0:
		l.next++
		return append(value, meanings[strings.IndexByte(letters, c)])
	case isDigit(c):
		return append(value, byte(l.digits(start, 10, 1, 3, 255)))
	case l.accept("x"):
		return append(value, byte(l.digits(start, 16, 2, 2, 255)))
	case l.accept("u{"):
		code := rune(l.digits(start, 16, 1, 16, utf8.MaxRune))
		if !l.accept("}") || !utf8.ValidRune(code) {
			l.fail(start, "invalid escape sequence")
		}
		return utf8.AppendRune(value, code)
	case l.accept("z"):
		l.skipSpace()
	case isNewline(c):
		l.newline()
		value = append(value, '\n')
	case !l.atEnd():
		l.next++
		l.fail(start, "invalid escape sequence")
	}
	if l.atEnd() { // These are the ways in which a string goes on on the next line.
		l.failAtEnd("unfinished string")
	}
	return value
}

// digits reads the number in an escape sequence.
func (l *lexer) digits(escape, base, fewest, most int, largest uint64) uint64 {
	start := l.next
	for c := l.peek(0); l.next-start < most && (isDigit(c) || base == 16 && 'a' <= c|0x20 && c|0x20 <= 'f'); c = l.peek(0) {
		l.next++
	}
	n, _ := strconv.ParseUint(l.source[start:l.next], base, 64) // It fails only for no digits.
	if l.next-start < fewest || n > largest {
		l.fail(escape, "invalid escape sequence")
	}
	return n
}
