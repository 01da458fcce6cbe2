package show

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Style is a terminal colour.
type Style string

// The colours of the prompt.
const (
	Failure Style = "31"
	Aside   Style = "2"
	Heading Style = "1"

	number   Style = "36"
	keyword  Style = "34"
	text     Style = "32"
	function Style = "35"
	object   Style = "33"
)

// Paint returns s in the style if colour is on, and otherwise as it is.
func (style Style) Paint(colour bool, s string) string {
	if !colour {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}

// Text returns s with everything escaped that a terminal would obey rather
// than show, except for line breaks and tabs.
func Text(s string) string { return escape(s, "\n\t", "") }

var colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// Coloured is [Text] that lets colours through.
func Coloured(s string) string {
	var out strings.Builder
	for at := colourCode.FindStringIndex(s); at != nil; at = colourCode.FindStringIndex(s) {
		out.WriteString(Text(s[:at[0]]) + s[at[0]:at[1]])
		s = s[at[1]:]
	}
	return out.String() + Text(s)
}

// Line is [Text] for what must also stay on one line.
func Line(s string) string { return escape(s, "", "") }

// quote returns a Lua literal for s, or for its first limit bytes.
func quote(s string, limit int) string {
	if len(s) <= limit {
		return `"` + escape(s, "", `"\`) + `"`
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	return fmt.Sprintf("%s... (%d bytes)", quote(s[:end], end), len(s))
}

// escape writes control characters but those in spared, bytes that are not
// UTF-8, and the characters in quoted, as a Lua literal would.
func escape(s, spared, quoted string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		harmless := !unicode.In(r, unicode.Cc, unicode.Bidi_Control) && (r != utf8.RuneError || size > 1)
		switch named := strings.IndexRune("\a\b\t\n\v\f\r", r); {
		case strings.ContainsRune(quoted, r):
			out.WriteString(`\` + s[:size])
		case harmless || strings.ContainsRune(spared, r):
			out.WriteString(s[:size])
		case named >= 0:
			out.WriteString(`\` + "abtnvfr"[named:named+1])
		default:
			for _, b := range []byte(s[:size]) {
				fmt.Fprintf(&out, `\%03d`, b)
			}
		}
		s = s[size:]
	}
	return out.String()
}

// Bytes returns a size in memory as people say it.
func Bytes(n float64) string {
	for _, unit := range []string{"B", "kB", "MB", "GB"} {
		if n < 999.5 {
			return fmt.Sprintf("%.3g %s", n, unit)
		}
		n /= 1000
	}
	return fmt.Sprintf("%.3g TB", n)
}
