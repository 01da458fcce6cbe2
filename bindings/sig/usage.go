package sig

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// Help implements host.Describer.
func (b *binding) Help() machine.Help {
	b.once.Do(b.compile)
	return machine.Help{Name: b.title(noType), Forms: b.usage(noType), Doc: b.Doc}
}

// usageError says what a call got and what it could have been given. It spells
// T as the type of the first tensor, which shows up a mix of types.
func (b *binding) usageError(c *Call, t tensor.Type) error {
	const mostShown = 16
	var got []string
	for i := 1; i <= min(c.top, mostShown); i++ {
		value := c.L.Get(i)
		description := strings.TrimPrefix(c.State.Type(value), "torch.")
		if x := tensorIn(value); x != nil {
			description += fmt.Sprintf("~%dD", x.Dim())
			if t == noType {
				t = x.Type()
			}
		}
		got = append(got, description)
	}
	switch {
	case c.top == 0:
		got = append(got, "no arguments provided")
	case c.top > mostShown:
		got = append(got, "...")
	}
	return errors.New(b.title(t) + ": invalid arguments: " + strings.Join(got, ", ") +
		"\nexpected arguments:\n  " + strings.Join(b.usage(t), "\n  "))
}

// usage writes each form as a call.
func (b *binding) usage(t tensor.Type) []string {
	lines := make([]string, len(b.forms))
	for i, f := range b.forms {
		callee, params := b.title(t), f.params
		if b.method {
			// Neither an optional result in front nor a number is an object to call a method on.
			self := slices.IndexFunc(params, func(p param) bool { return !p.optional })
			if self < 0 || params[self].kinds[0].sort == aNumber {
				callee = strings.Replace(callee, ":", ".", 1)
			} else {
				callee, params = params[self].name+":"+b.Name, params[self+1:]
			}
		}
		words := make([]string, len(params))
		for j := range params {
			words[j] = f.describe(&params[j], t)
		}
		lines[i] = callee + "(" + strings.Join(words, ", ") + ")"
	}
	return lines
}

func (f *form) describe(p *param, t tensor.Type) string {
	kinds := make([]string, len(p.kinds))
	for i, k := range p.kinds {
		kinds[i] = k.describe(t)
	}
	text := p.name + ": " + strings.Join(kinds, "|")
	if literal, ok := p.fallback.AsString(); ok {
		text += " = '" + literal + "'"
	} else if !p.fallback.IsNil() {
		text += " = " + p.fallback.String()
	} else if p.sameAs >= 0 {
		text += " = " + f.params[p.sameAs].name
	}
	if p.optional {
		return "[" + text + "]"
	}
	return text
}

var sortNames = [...]string{
	aTensor: "*Tensor", aStorage: "*Storage", aTensorList: "{*Tensor}", aNumber: "number", anIndex: "index",
	aBool: "boolean", aString: "string", aTable: "table", aFunction: "function", anything: "any",
	theSizes: "LongStorage|number...", theRest: "...",
}

func (k kind) describe(t tensor.Type) string {
	switch k.sort {
	case aLiteral:
		return "'" + k.text + "'"
	case anInstance:
		return k.text
	}
	if k.element != callType {
		t = k.element
	}
	name := typedName(sortNames[k.sort], t)
	if k.dims > 0 {
		name += fmt.Sprintf("~%dD", k.dims)
	}
	return name
}
