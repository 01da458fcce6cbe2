package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wicklua/wick/vm/internal/number"
)

// kind is a keyword or symbol as it is spelt, or one of these.
type kind string

const (
	endOfSource kind = "<eof>"
	name        kind = "<name>"
	text        kind = "<string>"
	numeric     kind = "<number>"
)

type token struct {
	kind       kind
	start, end int
	line       int
	value      Literal // of a string or a number; a name is a string
}

// lexer cuts source into tokens.
type lexer struct {
	*Options
	source string
	next   int
	line   int
	tokens int // so far
}

// tokensPerPoll is how many tokens pass between two calls of Options.Allow.
const tokensPerPoll = 1 << 14

func (l *lexer) poll() {
	if l.tokens++; l.tokens%tokensPerPoll == 0 {
		l.Ask(BytesPerPoll)
	}
}

// Ask makes the lexer an [Asker].
func (l *lexer) Ask(bytes int64) { l.Allow.AskAt(l.File, l.line, bytes) }

func (l *lexer) errorAt(line int, format string, a ...any) *Error {
	return &Error{File: l.File, Line: line, Message: fmt.Sprintf(format, a...)}
}

// skipPreamble passes a byte order mark and a "#!" line.
func (l *lexer) skipPreamble() {
	if strings.HasPrefix(l.source, "\xff\xfe") || strings.HasPrefix(l.source, "\xfe\xff") {
		panic(l.errorAt(l.line, "the source is in UTF-16, and must be saved as UTF-8"))
	}
	l.accept("\ufeff")
	if l.peek(0) == '#' {
		l.skipLine()
	}
}

// peek returns a byte ahead, or 0 past the end.
func (l *lexer) peek(ahead int) byte {
	if i := l.next + ahead; i < len(l.source) {
		return l.source[i]
	}
	return 0
}

func (l *lexer) atEnd() bool { return l.next >= len(l.source) }

func (l *lexer) accept(prefix string) bool {
	found := strings.HasPrefix(l.source[l.next:], prefix)
	if found {
		l.next += len(prefix)
	}
	return found
}

func isNewline(c byte) bool { return c == '\n' || c == '\r' }
func isDigit(c byte) bool   { return '0' <= c && c <= '9' }

// isWord reports whether c can be part of a name, as any byte of UTF-8 can.
func isWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c >= 0x80
}

// newline passes LF, CR, or the two in either order.
func (l *lexer) newline() {
	if isNewline(l.peek(1)) && l.peek(1) != l.peek(0) {
		l.next++
	}
	l.next++
	l.line++
}

func (l *lexer) skipLine() {
	for !l.atEnd() && !isNewline(l.peek(0)) {
		l.next++
	}
}

func (l *lexer) skipSpace() {
	for {
		switch l.peek(0) {
		case '\n', '\r':
			l.newline()
		case ' ', '\t', '\v', '\f':
			l.next++
		default:
			return
		}
	}
}

// fail reports an error in the token that began at start.
func (l *lexer) fail(start int, message string) {
	panic(l.errorAt(l.line, "%s near '%s'", message, excerpt(l.source[start:min(l.next, len(l.source))])))
}

// failAtEnd reports that the source stops too early.
func (l *lexer) failAtEnd(message string) {
	e := l.errorAt(l.line, "%s near '%s'", message, endOfSource)
	e.Cause = ErrIncomplete
	panic(e)
}

// excerpt makes source fit to quote in a one-line message.
func excerpt(s string) string {
	const room = 60
	if len(s) > room {
		s = s[:room] + "..."
	}
	return strings.Map(func(c rune) rune {
		if c < ' ' || 0x7f <= c && c < 0xa0 {
			return '?'
		}
		return c
	}, s)
}

func (l *lexer) scan() token {
	for l.skipSpace(); l.accept("--"); l.skipSpace() {
		if level, ok := l.opening(); ok {
			l.longString(level, "comment")
		} else {
			l.skipLine()
		}
	}
	l.poll()
	t := token{start: l.next, line: l.line}
	switch c := l.peek(0); {
	case l.atEnd():
		t.kind = endOfSource
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		t.kind, t.value = numeric, l.numeral()
	case isWord(c):
		t.kind, t.value.Text = l.word()
	case c == '"' || c == '\'':
		t.kind, t.value = text, Literal{Kind: String, Text: l.quoted()}
	default:
		if level, ok := l.opening(); ok {
			t.kind, t.value = text, Literal{Kind: String, Text: l.longString(level, "string")}
		} else {
			t.kind = l.symbol()
		}
	}
	t.end = l.next
	return t
}

// word reads a name or a keyword.
func (l *lexer) word() (kind, string) {
	start := l.next
	for isWord(l.peek(0)) {
		l.next++
	}
	switch word := l.source[start:l.next]; word {
	case "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in",
		"local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while":
		return kind(word), ""
	case "goto": // By this, libraries know that LuaJIT has Lua 5.2's additions.
		if !l.GotoIsName {
			return kind(word), ""
		}
		return name, word
	default:
		return name, word
	}
}

func (l *lexer) symbol() kind {
	start := l.next
	switch c := l.peek(0); {
	case l.accept("..."):
	case (c == '.' || c == ':') && l.peek(1) == c, strings.IndexByte("=~<>", c) >= 0 && l.peek(1) == '=':
		l.next += 2
	case l.accept("[="):
		l.fail(start, "invalid long string delimiter")
	default:
		l.next++
	}
	return kind(l.source[start:l.next])
}

// numeral takes all that looks like part of a number, so that 3x is an error
// and not two tokens.
func (l *lexer) numeral() Literal {
	start, exponent := l.next, byte('e')
	if l.peek(0) == '0' && l.peek(1)|0x20 == 'x' {
		exponent = 'p'
	}
	for c := l.peek(0); isWord(c) || c == '.' || (c == '+' || c == '-') && l.peek(-1)|0x20 == exponent; c = l.peek(0) {
		l.next++
	}
	spelling := l.source[start:l.next]
	if value, ok := number.Parse(spelling); ok {
		return Literal{Kind: Number, Number: value}
	}
	digits, suffixed := strings.CutSuffix(strings.ToLower(spelling), "ll")
	digits, base := strings.TrimSuffix(digits, "u"), 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	magnitude, err := strconv.ParseUint(digits, base, 64)
	if !suffixed || err != nil {
		l.fail(start, "malformed number")
	}
	// A small one would be a plain number, and so would not divide as LuaJIT's does.
	if magnitude <= number.MaxExact {
		l.fail(start, "64-bit integer literals are only for integers beyond 2^53")
	}
	return Literal{Kind: Wide, Magnitude: magnitude}
}

// IsSeparator reports whether a character cannot be part of a name.
func IsSeparator(c rune) bool { return c < 0x80 && !isWord(byte(c)) }
