package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/record"
	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/work"
)

// A parser turns lines into rows. The standard library's would lose the order
// of members, refuse NaN, and allocate for every value.
type parser struct {
	env    *work.Env
	line   []byte
	at     int
	row    record.Row
	mended bool // whether half of a surrogate pair has been replaced
}

// parse returns a row that refers to line, and is valid until the next call.
func (p *parser) parse(line []byte) (record.Row, error) {
	p.line, p.at, p.row = line, 0, p.row[:0]
	if err := p.value(nil, 0); err != nil {
		return nil, err
	}
	if p.peek(); p.at < len(line) {
		return nil, p.expected("the end of the line")
	}
	return p.row, nil
}

// peek passes over white space, and returns the next byte or else 0.
func (p *parser) peek() byte {
	for ; p.at < len(p.line); p.at++ {
		if c := p.line[p.at]; c != ' ' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *parser) expected(what string) error {
	if p.at >= len(p.line) {
		return fmt.Errorf("the line ends where %s should be", what)
	}
	return fmt.Errorf("column %d: expected %s, not %.12q", utf8.RuneCount(p.line[:p.at])+1, what, p.line[p.at:])
}

var words = [...]struct {
	text  string
	token record.Token
}{
	{"null", record.Token{}},
	{"true", record.Token{Kind: record.Bool, Int: 1}},
	{"false", record.Token{Kind: record.Bool}},
	{"NaN", record.Token{Kind: record.Float, Float: math.NaN()}},
	{"Infinity", record.Token{Kind: record.Float, Float: math.Inf(1)}},
	{"-Infinity", record.Token{Kind: record.Float, Float: math.Inf(-1)}},
}

func (p *parser) value(key []byte, depth int) (err error) {
	if len(p.row)&0xffff == 0xffff {
		if err := p.env.Err(); err != nil {
			return err
		}
	}
	if p.row, err = grow.Room(p.env, p.row, 1); err != nil {
		return err
	}
	p.row = append(p.row, record.Token{Key: key})
	token := &p.row[len(p.row)-1]
	switch p.peek() {
	case '{':
		token.Kind = record.Struct
		return p.contents('}', depth+1)
	case '[':
		token.Kind = record.List
		return p.contents(']', depth+1)
	case '"':
		token.Kind = record.Text
		token.Text, err = p.text()
		return err
	}
	if p.number(token) {
		return nil
	}
	for i := range words {
		if word := &words[i]; bytes.HasPrefix(p.line[p.at:], []byte(word.text)) {
			*token = word.token
			token.Key, p.at = key, p.at+len(word.text)
			return nil
		}
	}
	return p.expected("a value")
}

// contents reads what lies between the brackets of the last token.
func (p *parser) contents(closer byte, depth int) (err error) {
	if depth > dataset.MaxDepth {
		return fmt.Errorf("values are nested more than %d deep", dataset.MaxDepth)
	}
	self := len(p.row) - 1
	for p.at++; p.peek() != closer; p.row[self].Len++ {
		if p.row[self].Len > 0 {
			if p.peek() != ',' {
				return p.expected(fmt.Sprintf("',' or '%c'", closer))
			}
			p.at++
		}
		var key []byte
		if closer == '}' {
			if p.peek() != '"' {
				return p.expected("a name in double quotes")
			}
			if key, err = p.text(); err != nil {
				return err
			}
			if p.peek() != ':' {
				return p.expected("':'")
			}
			p.at++
		}
		if err := p.value(key, depth); err != nil {
			return err
		}
	}
	p.at++
	return nil
}

func (p *parser) text() ([]byte, error) {
	start, escaped := p.at, false
	for p.at++; p.at < len(p.line) && p.line[p.at] != '"'; p.at++ {
		if p.line[p.at] == '\\' {
			p.at, escaped = p.at+1, true
		}
	}
	if p.at >= len(p.line) {
		p.at = len(p.line)
		return nil, errors.New("the line ends inside a string")
	}
	if p.at++; !escaped {
		return p.line[start+1 : p.at-1], nil
	}
	var text string
	if json.Unmarshal(p.line[start:p.at], &text) != nil {
		p.at = start
		return nil, p.expected("a string with valid escapes")
	}
	if spelt := p.line[start:p.at]; strings.Contains(text, "\ufffd") {
		p.mended = p.mended || strings.Count(text, "\ufffd") > bytes.Count(spelt, []byte("\ufffd"))+bytes.Count(bytes.ToLower(spelt), []byte(`\ufffd`))
	}
	return []byte(text), nil
}

// number reads a number into token, if one is next.
func (p *parser) number(token *record.Token) bool {
	line, at := p.line, p.at
	accept := func(a, b byte) bool {
		ok := at < len(line) && (line[at] == a || line[at] == b)
		if ok {
			at++
		}
		return ok
	}
	digits := func() bool {
		from := at
		for at < len(line) && line[at]-'0' <= 9 {
			at++
		}
		return at > from
	}
	accept('-', '-')
	if !accept('0', '0') && !digits() {
		return false
	}
	whole := at
	if accept('.', '.') && !digits() {
		return false
	}
	if accept('e', 'E') {
		if accept('+', '-'); !digits() {
			return false
		}
	}
	token.Text, p.at = line[p.at:at], at
	if at == whole {
		if n, err := strconv.ParseInt(string(token.Text), 10, 64); err == nil {
			token.Kind, token.Int = record.Int, n
			return true
		}
	}
	token.Kind = record.Float
	token.Float, _ = strconv.ParseFloat(string(token.Text), 64) // too large gives an infinity
	return true
}
