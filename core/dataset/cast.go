package dataset

import (
	"bytes"
	"strconv"

	"github.com/wicklua/wick/core/dataset/internal/digits"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// Casting says how [Column.Cast] treats items.
type Casting struct {
	// Present, if not nil, has a byte for each item. Those with a 0 become
	// zeros whatever they hold.
	Present []byte

	// Round lets an integer or a decimal become the nearest floating number.
	Round bool
}

// Cast returns the same values in another type, or c itself if it has that type.
// A floating number may be rounded to a shorter one, and any other loss is a
// [*ConvertError]. Strings are parsed, and values become strings as
// [Column.AppendValue] spells them, but bytes stay as they are. A plain number
// and a time convert by the count of units.
func (c Column) Cast(env *work.Env, to Sort, how Casting) (out Column, err error) {
	if c.Sort() == to {
		return c, nil
	}
	if err := to.Logical.Check(); err != nil {
		return out, err
	}
	k := caster{from: c, source: c.Logical(), to: to, Casting: how}
	switch {
	case k.relabels():
		out = c
	case to.Type == String:
		out, err = k.toStrings(env)
	default:
		out, err = k.toNumbers(env)
	}
	if err != nil {
		return Column{}, err
	}
	return out.WithLogical(to.Logical)
}

// A caster converts the elements of one column.
type caster struct {
	from   Column
	source Logical
	to     Sort
	Casting
	text []byte
}

func (l Logical) temporal() bool { return Date <= l.Meaning && l.Meaning <= Duration }

func (l Logical) uint64() bool { return l.Meaning == Unsigned && l.Bits == 64 }

// relabels reports whether every element is right as it is.
func (k *caster) relabels() bool {
	from, to := k.source, k.to.Logical
	switch {
	case k.from.typ != k.to.Type:
		return false
	case to.Meaning == Plain:
		return !from.uint64() && from.Meaning != UUID
	}
	return to == Logical{Meaning: Binary} || from.Meaning == Plain && to.temporal()
}

func (k *caster) absent(i int) bool {
	return k.source.Meaning == Null && k.Present == nil || k.Present != nil && k.Present[i/k.from.width] == 0
}

func (k *caster) refuse(i int, rounds bool) error {
	value := k.from.AppendValue(nil, i)
	return &ConvertError{Item: i / k.from.width, Value: string(value), To: k.to.Type, logical: k.to.Logical, rounds: rounds}
}

// spelling returns element i as text, which is valid until the next call.
func (k *caster) spelling(i int) []byte {
	if k.source.Meaning == Binary {
		return k.from.Strings().At(i)
	}
	k.text = k.from.AppendValue(k.text[:0], i)
	return k.text
}

func (k *caster) toStrings(env *work.Env) (Column, error) {
	if len(k.from.shape) > 0 {
		return Column{}, &shapeError{k.from}
	}
	var texts utf8buf.Builder
	for i := range k.from.items {
		var text []byte
		if !k.absent(i) {
			var ok bool
			if text, ok = k.string(i); !ok {
				return Column{}, k.refuse(i, false)
			}
		}
		if err := texts.Add(env, text); err != nil {
			return Column{}, err
		}
	}
	return FromStrings(texts.Strings()), nil
}

type shapeError struct{ column Column }

func (e *shapeError) Error() string {
	return "items of " + e.column.String() + " cannot become strings"
}

func (k *caster) string(i int) ([]byte, bool) {
	switch to := k.to.Logical; to.Meaning {
	case Decimal:
		return k.decimal(i)
	case UUID:
		return parseUUID(k.spelling(i))
	case Binary:
		if k.from.typ != String {
			return nil, false
		}
		raw := k.from.Strings().At(i)
		return raw, 8*len(raw) == to.Bits
	}
	return k.spelling(i), true
}

// decimal returns element i with just the digits that the target has.
func (k *caster) decimal(i int) ([]byte, bool) {
	n, isNumber := digits.Parse(bytes.TrimSpace(k.spelling(i)))
	integer, fits := n.Scaled(k.to.Logical.Scale, k.to.Logical.Precision)
	if !isNumber || !fits {
		return nil, false
	}
	k.text = digits.AppendPoint(k.text[:0], []byte(integer), k.to.Logical.Scale)
	return k.text, true
}

func (k *caster) toNumbers(env *work.Env) (Column, error) {
	c := &k.from
	if err := env.Allow(c.items, c.width*k.to.Type.Size()); err != nil {
		return Column{}, err
	}
	out := Column{typ: k.to.Type, shape: c.shape, width: c.width, items: c.items, data: make([]byte, c.items*c.width*k.to.Type.Size())}
	for i := range c.items * c.width {
		if err := poll(env, i); err != nil {
			return Column{}, err
		}
		if k.absent(i) {
			continue
		}
		if fits, exact := k.number(&out, i); !fits || !exact && !k.Round {
			return Column{}, k.refuse(i, fits)
		}
	}
	return out, nil
}

// number sets element i of out. It is inexact if an integer or a decimal was rounded.
func (k *caster) number(out *Column, i int) (fits, exact bool) {
	from, to := k.source, k.to.Logical
	switch {
	case to.Meaning == Null:
		return false, false
	case to.Meaning == Decimal:
		text, ok := k.decimal(i)
		return ok && out.set(i, tensor.Number(digits.Float(text)), false), true
	case to.Meaning == Unsigned:
		n, isNumber := digits.Parse(bytes.TrimSpace(k.spelling(i)))
		text, _ := n.Scaled(0, 20)
		u, err := strconv.ParseUint(text, 10, to.Bits)
		return isNumber && err == nil && out.set(i, tensor.Integer(int64(u)), true), true
	case to.temporal() && from.Meaning == to.Meaning && from.Meaning != Date && (from.Zone == "") == (to.Zone == ""):
		n, ok := rescale(k.from.At(i).Int(), from.perSecond(), to.perSecond())
		return ok && out.set(i, tensor.Integer(n), true), true
	case to.temporal() && (from.temporal() || k.from.typ == String):
		n, ok := to.parseTime(string(bytes.TrimSpace(k.spelling(i))))
		return ok && out.set(i, tensor.Integer(n), true), true
	case k.from.typ == String || from.Meaning == Decimal || from.uint64():
		return out.parse(i, bytes.TrimSpace(k.spelling(i)), from.Meaning == Decimal)
	}
	v, whole := k.from.At(i), !k.from.typ.IsFloat()
	if fits = out.set(i, v, whole); !whole || !out.typ.IsFloat() {
		return fits, true
	}
	f := out.At(i).Float()
	return fits, f < 1<<63 && int64(f) == v.Int()
}

// parse sets element i from text. A fraction counts as rounded only if it is a decimal.
func (c *Column) parse(i int, text []byte, decimal bool) (fits, exact bool) {
	if c.typ == Bool {
		truth, err := strconv.ParseBool(string(text))
		if truth {
			c.data[i] = 1
		}
		return err == nil, true
	}
	if !c.typ.IsFloat() {
		n, isNumber := digits.Parse(text)
		whole, ok := n.Int64(0)
		return isNumber && ok && c.set(i, tensor.Integer(whole), true), true
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if fits = err == nil && c.set(i, tensor.Number(f), false); !decimal && bytes.ContainsAny(text, ".eEnN") {
		return fits, true
	}
	n, _ := digits.Parse(text)
	return fits, n.HeldBy(c.At(i).Float(), max(8*c.typ.Size(), 32))
}
