package sig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// form is a parsed Form.
type form struct {
	params   []param
	returned []int
	typed    bool // it mentions T or S
	body     func(*Call) error
}

type param struct {
	name     string
	kinds    []kind
	optional bool
	returned bool

	fallback machine.Value // a literal default, or Nil
	sameAs   int           // the parameter that is the default, or -1
}

// kind is one sort of value that a parameter accepts.
type kind struct {
	sort sort
	// element is the type of a tensor or storage: a fixed one, callType or noType for any.
	element tensor.Type
	dims    int    // the dimensions of a tensor, or 0 for any
	text    string // the name of a class, or a literal string
}

// callType stands for the element type of the call: T.
const callType = noType + 1

type sort uint8

const (
	aTensor sort = iota
	aStorage
	aTensorList
	aNumber
	anIndex
	aBool
	aString
	aLiteral
	aTable
	aFunction
	anInstance
	anything
	theSizes
	theRest
)

var plainSorts = map[string]sort{
	"number": aNumber, "int": aNumber, "index": anIndex, "bool": aBool, "string": aString,
	"table": aTable, "function": aFunction, "any": anything, "sizes": theSizes, "...": theRest,
}

func parseForm(declared Form) (*form, error) {
	f := &form{body: declared.Body}
	for word := range strings.FieldsSeq(declared.Params) {
		if f.variadic() {
			return nil, fmt.Errorf("%q follows a parameter that takes all the remaining arguments", word)
		}
		p, err := f.parseParam(word)
		if err != nil {
			return nil, fmt.Errorf("parameter %q: %w", word, err)
		}
		if p.returned {
			f.returned = append(f.returned, len(f.params))
		}
		f.typed = f.typed || slices.ContainsFunc(p.kinds, func(k kind) bool { return k.element == callType })
		f.params = append(f.params, p)
	}
	return f, nil
}

func (f *form) parseParam(word string) (param, error) {
	p := param{sameAs: -1, fallback: machine.Nil}
	if strings.HasPrefix(word, "[") && strings.HasSuffix(word, "]") {
		word, p.optional = word[1:len(word)-1], true
	}
	word, p.returned = strings.CutPrefix(word, "*")
	name, kinds, named := strings.Cut(word, ":")
	if !named || name == "" {
		return p, fmt.Errorf("want name:kind")
	}
	p.name = name
	kinds, fallback, hasDefault := strings.Cut(kinds, "=")
	for text := range strings.SplitSeq(kinds, "|") {
		k, ok := parseKind(text)
		if !ok {
			return p, fmt.Errorf("unknown kind %q", text)
		}
		p.kinds = append(p.kinds, k)
	}
	if hasDefault {
		p.fallback = parseLiteral(fallback)
		p.sameAs = slices.IndexFunc(f.params, func(earlier param) bool { return earlier.name == fallback })
		if !p.optional || p.fallback.IsNil() && p.sameAs < 0 {
			return p, fmt.Errorf("bad default %q", fallback)
		}
	}
	return p, nil
}

func parseKind(text string) (kind, bool) {
	k := kind{element: noType}
	if plain, ok := plainSorts[text]; ok {
		k.sort = plain
		return k, true
	}
	if literal, ok := parseLiteral(text).AsString(); ok {
		k.sort, k.text = aLiteral, literal
		return k, true
	}
	if strings.Contains(text, ".") {
		k.sort, k.text = anInstance, text
		return k, true
	}
	if text, dims, ok := strings.Cut(text, "("); ok {
		k, ok = parseKind(text)
		k.dims, _ = strconv.Atoi(strings.TrimSuffix(dims, ")"))
		return k, ok && k.sort == aTensor && k.dims > 0
	}
	switch text {
	case "T":
		return kind{sort: aTensor, element: callType}, true
	case "S":
		return kind{sort: aStorage, element: callType}, true
	case "{T}":
		return kind{sort: aTensorList, element: callType}, true
	}
	for k.element = range noType + 1 {
		switch text {
		case typedName("*Tensor", k.element):
			k.sort = aTensor
			return k, true
		case typedName("*Storage", k.element):
			k.sort = aStorage
			return k, true
		}
	}
	return k, false
}

// parseLiteral returns the constant that text spells, or Nil.
func parseLiteral(text string) machine.Value {
	if len(text) >= 2 && text[0] == '\'' && text[len(text)-1] == '\'' {
		return machine.String(text[1 : len(text)-1])
	}
	if text == "true" || text == "false" {
		return machine.Bool(text == "true")
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return machine.Number(number)
	}
	return machine.Nil
}

// variadic reports whether the last parameter takes all remaining arguments.
func (f *form) variadic() bool {
	return len(f.params) > 0 && f.params[len(f.params)-1].kinds[0].sort >= theSizes
}

// bindResultToSelf applies Func.IntoSelf or Func.InPlace.
func (f *form) bindResultToSelf(inPlace bool) {
	if len(f.params) == 0 || !f.params[0].returned {
		return
	}
	f.params[0].optional = false
	if inPlace && len(f.params) > 1 {
		if source := &f.params[1]; source.kinds[0].sort == aTensor && !source.optional {
			source.optional, source.sameAs = true, 0
		}
	}
}
