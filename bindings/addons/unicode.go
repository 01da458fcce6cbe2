package addons

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
)

// classes are those of Lua's patterns, by their letters, and t for combining marks.
var classes = map[string]func(rune) bool{
	"a": isAlphabetic,
	"c": unicode.IsControl,
	"d": unicode.IsDigit,
	"g": func(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsSpace(r) },
	"l": unicode.IsLower,
	"p": func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) },
	"s": unicode.IsSpace,
	"t": func(r rune) bool { return unicode.In(r, unicode.Mn, unicode.Me) },
	"u": unicode.IsUpper,
	"w": func(r rune) bool { return isAlphabetic(r) || unicode.IsDigit(r) },
	"x": func(r rune) bool { return unicode.Is(unicode.Hex_Digit, r) },
	"z": func(r rune) bool { return r == 0 },
}

func isAlphabetic(r rune) bool { return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_Alphabetic) }

var cases = map[string]func(rune) rune{
	"lower": unicode.ToLower,
	"upper": unicode.ToUpper,
	"title": unicode.ToTitle,
	"fold":  func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) },
}

// unicodeModule is what lua-utf8 needs from Unicode's tables.
func unicodeModule() vm.Module {
	return sig.Module{Name: "lua-utf8.tables", Funcs: []sig.Func{
		sig.Function("is", "class:string code:int", "Tells whether a character is of a class, or returns nothing if there is no such class.",
			func(c *sig.Call) error {
				if holds := classes[c.String(0)]; holds != nil {
					return c.ReturnBool(holds(rune(c.Int(1))))
				}
				return nil
			}),
		sig.Function("recase", "case:'lower'|'upper'|'title'|'fold' text:string", "Returns a text in another case.",
			func(c *sig.Call) error { return c.ReturnString(strings.Map(cases[c.String(0)], c.String(1))) }),
		sig.Function("compose", "text:string", "Returns a text in Normalization Form C.",
			func(c *sig.Call) error { return c.ReturnString(norm.NFC.String(c.String(0))) }),
		sig.Function("columns", "code:int ambiguous:int", "Returns the columns that a character takes in a terminal.", columns),
		sig.Function("validBytes", "text:string from:index", "Returns how many bytes from a position on are valid UTF-8.", validBytes),
	}}.Build()
}

func columns(c *sig.Call) error {
	switch r := rune(c.Int(0)); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return c.ReturnInt(0)
	case width.LookupRune(r).Kind() == width.EastAsianAmbiguous:
		return c.ReturnInt(c.Int(1))
	case width.LookupRune(r).Kind() == width.EastAsianWide || width.LookupRune(r).Kind() == width.EastAsianFullwidth:
		return c.ReturnInt(2)
	}
	return c.ReturnInt(1)
}

func validBytes(c *sig.Call) error {
	text := c.String(0)
	text = text[min(max(c.Int(1), 0), len(text)):]
	for at, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[at:], string(utf8.RuneError)) {
			return c.ReturnInt(at)
		}
	}
	return c.ReturnInt(len(text))
}
