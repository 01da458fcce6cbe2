package tds

import (
	"fmt"
	"os"
	"strings"
	"unsafe"

	"github.com/wicklua/wick/bindings/internal/indices"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/machine"
)

func utf8BufferClass() sig.Class {
	const self = "b:tds.Utf8Buffer"
	iterate := sig.One(self, sig.On(func(c *sig.Call, b *utf8buf.Buffer) error {
		return returnIterator(c, counting(func(i int) (elem.Value, bool) {
			text, ok := b.Get(i)
			return elem.String(text), ok
		}))
	}))
	return sig.Class{
		Name: utf8buf.TypeName,
		Doc:  "Makes a packed column of strings, from a list of them or as a count of empty ones.",
		New: []sig.Form{
			{Params: "[count:int=0]", Body: func(c *sig.Call) error { return returnStrings(c)(utf8buf.Blank(c.Env, c.Int(0))) }},
			{Params: "strings:table|tds.Vec|tds.Utf8Buffer", Body: func(c *sig.Call) error { return returnStrings(c)(packStrings(c, 0)) }},
		},
		Methods: []sig.Func{
			{Name: "fromLines", Static: true, Doc: "Returns the lines of a text file, without their endings.",
				Forms: sig.One("path:string", bufferFromLines)},
			{Name: "fromBytes", Static: true, Doc: "Returns the n strings in what bytes gave, after checking its header.",
				Forms: sig.One("bytes:string|ByteStorage|CharStorage n:int", bufferFromBytes)},
			{Name: "append", Doc: "Adds a string at the end, or all those of a list.", Forms: []sig.Form{
				{Params: "*" + self + " s:string", Body: sig.On(func(c *sig.Call, b *utf8buf.Buffer) error { return b.Append(c.Env, c.String(1)) })},
				{Params: "*" + self + " strings:table|tds.Vec|tds.Utf8Buffer", Body: sig.On(appendStrings)},
			}},
			{Name: "sub", Doc: "Returns a view of the strings from first to last, where -1 is the last of all.",
				Forms: sig.One(self+" first:int [last:int=-1]", onStrings(subStrings))},
			{Name: "narrow", Doc: "Returns a view of count strings from first on.",
				Forms: sig.One(self+" first:index count:int", onStrings(func(c *sig.Call, s utf8buf.Strings) error {
					return viewStrings(c, s, c.Int(1), c.Int(1)+c.Int(2))
				}))},
			{Name: "take", Doc: "Returns a copy of the strings at the given indices, which may repeat.",
				Forms: sig.One(self+" indices:Tensor|table", onStrings(takeStrings))},
			{Name: "bytes", Doc: "Returns the buffer in ND4J's layout: n + 1 offsets of 8 bytes, and then the strings.",
				Forms: sig.One(self, onStrings(bufferBytes))},
			{Name: "totable", Doc: "Returns the strings as a list.", Forms: sig.One(self, onStrings(bufferTable))},
			{Name: "__len__", Doc: "Returns the number of strings: #b.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, b *utf8buf.Buffer) error { return c.ReturnInt(b.Len()) }))},
			{Name: "__ipairs", Doc: "Visits the strings in order: ipairs(b).", Forms: iterate},
			{Name: "__pairs", Doc: "Is the same as ipairs: pairs(b).", Forms: iterate},
			{Name: "__tostring__", Doc: "Returns the size and the first 20 strings as text.", Forms: sig.One(self, sig.On(bufferText))},
		},
		Get:  getString,
		Set:  setString,
		Type: new(utf8buf.BufferType()),
	}
}

// onStrings gives a body the present contents of its first parameter.
func onStrings(body func(*sig.Call, utf8buf.Strings) error) func(*sig.Call) error {
	return sig.On(func(c *sig.Call, b *utf8buf.Buffer) error {
		s, err := b.Strings(c.Env)
		if err != nil {
			return err
		}
		return body(c, s)
	})
}

func returnStrings(c *sig.Call) func(utf8buf.Strings, error) error {
	return func(s utf8buf.Strings, err error) error { return c.ReturnObject(utf8buf.NewBuffer(s), err) }
}

// packStrings returns the strings of parameter i, which is a list of any sort.
func packStrings(c *sig.Call, i int) (utf8buf.Strings, error) {
	if b := sig.Object[*utf8buf.Buffer](c, i); b != nil {
		return b.Strings(c.Env)
	}
	list, vec := c.Table(i), sig.Object[*tds.Vec](c, i)
	var packed utf8buf.Builder
	var n int
	if vec != nil {
		n = vec.Len()
	} else {
		n = list.Len()
	}
	for k := range n {
		var text, kind string
		if vec != nil {
			element, _ := vec.Get(k)
			text, kind = element.Text(), element.TypeName()
		} else {
			element := list.GetInt(k + 1)
			text, kind = element.Text(), element.Kind().String()
		}
		if kind != "string" {
			return utf8buf.Strings{}, fmt.Errorf("element %d is a %s, not a string", k+1, kind)
		}
		if err := packed.AddString(c.Env, text); err != nil {
			return utf8buf.Strings{}, err
		}
	}
	return packed.Strings(), nil
}

func appendStrings(c *sig.Call, b *utf8buf.Buffer) error {
	s, err := packStrings(c, 1)
	if err != nil {
		return err
	}
	return b.AppendAll(c.Env, s)
}

func bufferFromLines(c *sig.Call) error {
	file, err := (*host.Runtime)(c.Host).Open(c.String(0), os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	lines, err := utf8buf.ReadLines(c.Env, file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.String(0), err)
	}
	return returnStrings(c)(lines, nil)
}

func bufferFromBytes(c *sig.Call) error {
	text := c.String(0)
	if storage := c.Storage(0); storage != nil {
		if err := c.Env.Allow(storage.Len(), 1); err != nil {
			return err
		}
		text = string(storage.Bytes())
	}
	// Packed strings are never written, so they can share the bytes of a string.
	return returnStrings(c)(utf8buf.FromBytes(c.Env, unsafe.Slice(unsafe.StringData(text), len(text)), c.Int(1)))
}

func subStrings(c *sig.Call, s utf8buf.Strings) error {
	place := func(i int) int {
		if i < 0 {
			return s.Len() + 1 + i
		}
		return i
	}
	return viewStrings(c, s, place(c.Int(1))-1, place(c.Int(2)))
}

func viewStrings(c *sig.Call, s utf8buf.Strings, from, to int) error {
	if from < 0 || from > to || to > s.Len() {
		return fmt.Errorf("strings %d to %d are out of range: there are %d", from+1, to, s.Len())
	}
	return returnStrings(c)(s.Slice(from, to), nil)
}

func takeStrings(c *sig.Call, s utf8buf.Strings) error {
	chosen, err := indices.From(c.State, c.Value(1))
	if err != nil {
		return err
	}
	return returnStrings(c)(s.Gather(c.Env, chosen))
}

func bufferBytes(c *sig.Call, s utf8buf.Strings) error {
	layout, err := s.Bytes(c.Env)
	if err != nil {
		return err
	}
	return c.ReturnString(unsafe.String(unsafe.SliceData(layout), len(layout)))
}

func bufferTable(c *sig.Call, s utf8buf.Strings) error {
	const entryBytes = 32 // an interface and a string header
	if err := c.Env.Allow(entryBytes*s.Len()+len(s.Data()), 1); err != nil {
		return err
	}
	list := machine.NewTable(s.Len(), 0)
	for i := range s.Len() {
		if err := c.Env.Err(); err != nil {
			return err
		}
		list.Append(machine.String(string(s.At(i))))
	}
	return c.Return(list.Value())
}

func bufferText(c *sig.Call, b *utf8buf.Buffer) error {
	const shown = 20
	var out strings.Builder
	fmt.Fprintf(&out, "%s[%d]{\n", utf8buf.TypeName, b.Len())
	for i := range min(b.Len(), shown) {
		text, _ := b.Get(i)
		fmt.Fprintf(&out, "%5d : %.200q\n", i+1, text)
	}
	if b.Len() > shown {
		out.WriteString("...\n")
	}
	return c.ReturnString(out.String() + "}")
}

func getString(c *sig.Call, self elem.Object, key machine.Value) (machine.Value, error) {
	number, ok := key.AsNumber()
	if !ok {
		return method(c.L, c.State, c.Wrap(c.L, self).Value(), key)
	}
	i, err := position(number)
	if err != nil {
		return machine.Nil, err
	}
	if text, ok := self.(*utf8buf.Buffer).Get(i); ok {
		return machine.String(text), nil
	}
	return machine.Nil, nil
}

func setString(c *sig.Call, self elem.Object, key, value machine.Value) error {
	number := key.Float()
	i, err := position(number)
	if err != nil {
		return err
	}
	text, ok := value.AsString()
	if !ok {
		return fmt.Errorf("a %s holds strings, not a %s", utf8buf.TypeName, c.State.Type(value))
	}
	return self.(*utf8buf.Buffer).Set(c.Env, i, text)
}
