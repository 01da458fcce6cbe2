package cjson

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/wicklua/wick/vm/machine"
)

// decoder reads one text.
type decoder struct {
	*codec
	L      *machine.Thread
	text   string
	at     int
	values int
	// pending holds the contents of every array and object that is still open,
	// so that each table is made at its final size.
	pending []machine.Value
}

// bytesPerValue is about what a value costs in a table.
const bytesPerValue = 64

func (c *codec) decode(L *machine.Thread, v machine.Value) (machine.Value, error) {
	if !v.IsText() {
		return machine.Nil, fmt.Errorf("bad argument #1 to 'decode' (string expected, got %s)", v.Kind())
	}
	d := decoder{codec: c, L: L, text: L.ToString(v)}
	if strings.IndexByte(d.text[:min(4, len(d.text))], 0) >= 0 {
		return machine.Nil, errors.New("JSON parser does not support UTF-16 or UTF-32")
	}
	d.acceptWord("\ufeff")
	result, err := d.value(0)
	if d.skipSpace(); err == nil && d.at < len(d.text) {
		err = d.unexpected("the end")
	}
	return result, err
}

func (d *decoder) skipSpace() {
	for d.at < len(d.text) && strings.IndexByte(" \t\r\n", d.text[d.at]) >= 0 {
		d.at++
	}
}

func (d *decoder) acceptWord(word string) bool {
	found := strings.HasPrefix(d.text[d.at:], word)
	if found {
		d.at += len(word)
	}
	return found
}

// accept consumes a token, if it comes next.
func (d *decoder) accept(token string) bool {
	d.skipSpace()
	return d.acceptWord(token)
}

func (d *decoder) fail(wanted, found string) error {
	return fmt.Errorf("Expected %s but found %s at character %d", wanted, found, d.at+1) //nolint:staticcheck // Lua CJSON's words.
}

// unexpected names the next token as Lua CJSON does.
func (d *decoder) unexpected(wanted string) error {
	rest := d.text[d.at:]
	if rest == "" {
		return d.fail(wanted, "T_END")
	}
	for name, starts := range map[string]string{
		"T_OBJ_BEGIN": "{", "T_OBJ_END": "}", "T_ARR_BEGIN": "[", "T_ARR_END": "]", "T_COLON": ":", "T_COMMA": ",",
		"T_STRING": `"`, "T_BOOLEAN": "true false", "T_NULL": "null", "T_NUMBER": "- 0 1 2 3 4 5 6 7 8 9",
	} {
		for start := range strings.FieldsSeq(starts) {
			if strings.HasPrefix(rest, start) {
				return d.fail(wanted, name)
			}
		}
	}
	return d.fail(wanted, "invalid token")
}

func (d *decoder) value(depth int) (machine.Value, error) {
	if d.values++; d.values%pollEvery == 0 {
		if err := errors.Join(d.runtime.Interrupted(), d.runtime.Reserve(int64(len(d.pending))*bytesPerValue)); err != nil {
			return machine.Nil, err
		}
	}
	switch {
	case d.accept(`"`):
		return d.string("value")
	case d.acceptWord("["):
		return d.array(depth + 1)
	case d.acceptWord("{"):
		return d.object(depth + 1)
	case d.acceptWord("true"):
		return machine.True, nil
	case d.acceptWord("false"):
		return machine.False, nil
	case d.acceptWord("null"):
		return d.null, nil
	}
	return d.number()
}

// contents reads items up to the closing token. They are valid until the next call.
func (d *decoder) contents(depth int, closing, kind string, item func(depth int) error) ([]machine.Value, error) {
	if depth > d.decodeDepth {
		return nil, fmt.Errorf("Found too many nested data structures (%d) at character %d", depth, d.at) //nolint:staticcheck // Lua CJSON's words.
	}
	base := len(d.pending)
	for first := true; !d.accept(closing); first = false {
		if !first && !d.acceptWord(",") {
			return nil, d.unexpected("comma or " + kind + " end")
		}
		if err := item(depth); err != nil {
			return nil, err
		}
	}
	items := d.pending[base:]
	d.pending = d.pending[:base]
	return items, nil
}

func (d *decoder) element(depth int) error {
	v, err := d.value(depth)
	d.pending = append(d.pending, v)
	return err
}

func (d *decoder) member(depth int) error {
	if !d.accept(`"`) {
		return d.unexpected("object key string")
	}
	key, err := d.string("object key string")
	if err != nil {
		return err
	}
	if !d.accept(":") {
		return d.unexpected("colon")
	}
	d.pending = append(d.pending, key)
	return d.element(depth)
}

func (d *decoder) array(depth int) (machine.Value, error) {
	items, err := d.contents(depth, "]", "array", d.element)
	table := machine.NewTable(len(items), 0)
	for i, item := range items {
		table.SetInt(i+1, item)
	}
	return table.Value(), err
}

func (d *decoder) object(depth int) (machine.Value, error) {
	items, err := d.contents(depth, "}", "object", d.member)
	table := machine.NewTable(0, len(items)/2)
	for i := 0; i < len(items); i += 2 {
		table.Set(items[i], items[i+1])
	}
	return table.Value(), err
}

var strictNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d*)?([eE].*)?$`) })

func (d *decoder) number() (machine.Value, error) {
	rest := d.text[d.at:]
	length := strings.IndexAny(rest, ",]}: \t\r\n[{\"")
	if length < 0 {
		length = len(rest)
	}
	f, ok := machine.ParseNumber(rest[:length])
	switch {
	case ok && rest[0] != '.' && (d.decodeInvalid.Is(machine.True) || strictNumber().MatchString(rest[:length])):
		d.at += length
		return exactly(rest[:length], f), nil
	case length > 0 && strings.IndexByte("-0123456789", rest[0]) >= 0:
		return machine.Nil, d.fail("value", "invalid number")
	}
	return machine.Nil, d.unexpected("value")
}

// exactly returns the number that text spells: f, unless that has rounded an integer of 64 bits.
func exactly(text string, f float64) machine.Value {
	if math.Abs(f) >= 1<<53 {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return machine.Integer(n)
		}
		if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			return machine.Unsigned(n)
		}
	}
	return machine.Number(f)
}

// string reads what follows an opening quote. It copies, so that one string
// does not keep the whole text alive.
func (d *decoder) string(wanted string) (machine.Value, error) {
	var s strings.Builder
	for {
		plain, err := d.plainRun()
		if err != nil {
			return machine.Nil, err
		} else if d.at+plain == len(d.text) {
			d.at = len(d.text)
			return machine.Nil, d.fail(wanted, "unexpected end of string")
		}
		if size := s.Len() + plain; size > pollBytes && size+utf8.UTFMax > s.Cap() {
			if err := d.runtime.Reserve(int64(size + size/4)); err != nil {
				return machine.Nil, err
			}
		}
		s.WriteString(d.text[d.at : d.at+plain])
		if d.at += plain; d.acceptWord(`"`) {
			return machine.String(s.String()), nil
		}
		r, length := unescape(d.text[d.at:])
		switch {
		case length == 0 && strings.HasPrefix(d.text[d.at:], `\u`):
			return machine.Nil, d.fail(wanted, "invalid unicode escape code")
		case length == 0:
			return machine.Nil, d.fail(wanted, "invalid escape code")
		}
		s.WriteRune(r)
		d.at += length
		if d.values++; d.values%pollEvery == 0 && d.runtime.Interrupted() != nil {
			return machine.Nil, d.runtime.Interrupted()
		}
	}
}

// plainRun returns how many bytes come before the next quote, escape or end of the text.
func (d *decoder) plainRun() (n int, err error) {
	for rest := d.text[d.at:]; n < len(rest) && err == nil; err = d.runtime.Interrupted() {
		piece := rest[n:min(n+pollBytes, len(rest))]
		if i := strings.IndexAny(piece, `"\`); i >= 0 {
			return n + i, nil
		}
		n += len(piece)
	}
	return n, err
}

// unescape reads the escape that s starts with. Its length is 0 if it is malformed.
func unescape(s string) (r rune, length int) {
	if len(s) > 1 {
		if short := strings.IndexByte(escapeLetters, s[1]); short >= 0 {
			return rune(escapedBytes[short]), 2
		}
	}
	const unitLength = len(`\u0000`)
	unit := func(s string) rune {
		if len(s) >= unitLength && s[:2] == `\u` {
			if n, err := strconv.ParseUint(s[2:unitLength], 16, 16); err == nil {
				return rune(n)
			}
		}
		return -1
	}
	switch r = unit(s); {
	case r < 0:
		return 0, 0
	case !utf16.IsSurrogate(r):
		return r, unitLength
	}
	if r = utf16.DecodeRune(r, unit(s[unitLength:])); r == utf8.RuneError {
		return 0, 0
	}
	return r, 2 * unitLength
}
