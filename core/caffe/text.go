package caffe

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// token matches what is skipped, and then a string, a word or number, or one other character.
var token = regexp.MustCompile(`^(?:[\s,;]|#.*)*("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w.+-]+|\S|$)`)

// parseText reads a .prototxt, whose layers have no weights. It needs no
// schema, so the settings of Caffe's many forks do not stop it.
func parseText(source string) (*Net, error) {
	p := &parser{source: strings.TrimPrefix(source, "\ufeff")}
	p.advance()
	if err := p.message("", nil, "", 0); err != nil {
		return nil, err
	}
	return &p.net, nil
}

type parser struct {
	source string
	end    int    // of the token
	token  string // "" at the end
	net    Net
}

func (p *parser) advance() {
	match := token.FindStringSubmatch(p.source[p.end:])
	p.end, p.token = p.end+len(match[0]), match[1]
}

func (p *parser) accept(token string) bool {
	found := p.token == token
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expected(what string) error {
	found := "the end"
	if p.token != "" {
		found = fmt.Sprintf("%.40q", p.token)
	}
	return fmt.Errorf("line %d: expected %s, found %s", 1+strings.Count(p.source[:p.end], "\n"), what, found)
}

func isWord(token string) bool { return token != "" && !strings.ContainsAny(token[:1], `{}<>[]:"'`) }

// message reads fields up to closer. Those inside a layer are added to fields, after a prefix.
func (p *parser) message(closer string, fields map[string][]string, prefix string, depth int) error {
	const deepest, longestName = 20, 100
	if depth > deepest {
		return p.expected("less nesting")
	}
	for !p.accept(closer) {
		name := p.token
		if !isWord(name) || len(name) > longestName {
			return p.expected("a field's name")
		}
		p.advance()
		p.accept(":")
		var err error
		if !p.accept("[") {
			err = p.value(fields, prefix+name, depth)
		} else {
			for err == nil && !p.accept("]") {
				err = p.value(fields, prefix+name, depth)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) value(fields map[string][]string, path string, depth int) error {
	value := p.token
	switch {
	case value == "{" || value == "<":
		closer := map[string]string{"{": "}", "<": ">"}[value]
		if p.advance(); depth > 0 || path != "layer" && path != "layers" {
			return p.message(closer, fields, path+".", depth+1)
		}
		layer := Layer{Fields: map[string][]string{}}
		err := p.message(closer, layer.Fields, "", 1)
		if path == "layers" {
			p.net.Old, layer.Fields["type"] = true, []string{newerType(layer.Field("type"))}
		}
		p.net.Layers = append(p.net.Layers, layer)
		return err
	case len(value) >= 2 && (value[0] == '"' || value[0] == '\''):
		value = value[1 : len(value)-1]
		if plain, err := strconv.Unquote(`"` + value + `"`); err == nil {
			value = plain
		}
	case !isWord(value):
		return p.expected("a value")
	}
	if p.advance(); fields != nil {
		fields[path] = append(fields[path], value)
	}
	return nil
}
