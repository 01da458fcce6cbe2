package repl

import (
	"regexp"
	"strings"
)

// scanned is what the prompt needs to know of source that may be unfinished.
type scanned struct {
	// code is the source without its comments, and with its strings emptied.
	code string
	// literal is the text so far of the short string that the source ends in.
	literal   string
	inString  bool
	inComment bool
}

var longBracket = regexp.MustCompile(`^(--)?\[(=*)\[`)

func scan(source string) scanned {
	var s scanned
	var code strings.Builder
	for source != "" {
		var closed bool
		switch open := longBracket.FindStringSubmatch(source); {
		case open != nil:
			_, source, closed = strings.Cut(source[len(open[0]):], "]"+open[2]+"]")
			s.inComment = !closed // a long string has no more to complete than a comment
			if open[1] == "" {
				code.WriteString(`""`)
			}
		case strings.HasPrefix(source, "--"):
			_, source, closed = strings.Cut(source, "\n")
			s.inComment = !closed
			code.WriteByte('\n')
		case source[0] == '"' || source[0] == '\'':
			s.literal, source, closed = cutString(source)
			if s.inString = !closed; closed {
				code.WriteString(`""`)
			}
		default:
			code.WriteByte(source[0])
			source = source[1:]
		}
	}
	s.code = code.String()
	return s
}

// cutString splits source, which starts with a quote, after the matching one.
func cutString(source string) (text, rest string, closed bool) {
	for i := 1; i < len(source); i++ {
		switch source[i] {
		case '\\':
			i++
		case source[0]:
			return source[1:i], source[i+1:], true
		}
	}
	return source[1:], "", false
}
