package param

import (
	"math"
	"strings"

	"github.com/wicklua/wick/core/param/internal/catalog"
)

// unsetInt asks a layer to work a value out. Published models have it where the float is meant.
var unsetInt = Int(-233)

// values checks each parameter against what its layer expects.
func (c *checker) values(l *Layer) {
	for _, e := range l.params.list() {
		c.spelling(l, e)
		c.kind(l, e)
	}
	const tooOld = "ncnn calls it too old, since %s is set without the flag %s; " +
		"the flag marks a change in how axes are counted, so check them before adding it"
	switch p := l.params; {
	case l.typeName == "Softmax" && p.integer(0, 0) != 0 && p.integer(1, 0) == 0:
		c.fail(l, tooOld, describeID(l.class, 0), "1=1")
	case l.typeName == "Reduction" && p.Get(3).Len() > 0 && p.integer(5, 0) == 0:
		c.fail(l, tooOld, describeID(l.class, 3), "5=1")
	}
}

// spelling checks for what text cannot say, or ncnn has not always read.
func (c *checker) spelling(l *Layer, e entry) {
	warn := func(message string) { c.warn(l, "%s %s", describeID(l.class, int(e.id)), message) }
	if e.repeated {
		warn("is given more than once, and the last value counts")
	}
	if e.misread {
		warn("has more digits than ncnn could read before September 2026; saving shortens it")
	}
	if e.contains(func(v Value) bool { return math.IsInf(v.Number(), 0) }) {
		warn("is infinite, and ncnn does not read inf in text as a number; saving as text writes the largest finite float")
	}
	if e.contains(func(v Value) bool { return math.IsNaN(v.Number()) }) {
		warn("is NaN, and ncnn does not read nan in text as a number; saving as text writes the int with the same bits")
	}
	if e.kind == KindString && quotesMisread(e.data) {
		warn("is a string that ncnn misread in text before September 2026")
	}
}

func (c *checker) kind(l *Layer, e entry) {
	want := l.class.Field(int(e.id)).Kind
	if want == catalog.Unknown {
		return
	}
	wanted := "one number"
	if want == catalog.String {
		wanted = "a string"
	} else if want >= catalog.Ints {
		wanted = "an array"
	}
	// Zero has the same bits in both types.
	isInt := func(v Value) bool { return v.kind == KindInt && v.word != 0 }
	isFloat := func(v Value) bool { return v.kind == KindFloat && v.word != 0 }
	switch id := func() string { return describeID(l.class, int(e.id)) }; {
	case e.kind.IsArray() && want == catalog.Float && e.Len() == 2:
		c.warn(l, "%s is the array %s, where the layer wants one number; is that a decimal comma?", id(), e.Value)
	case e.kind.IsArray() && want < catalog.Ints:
		c.warn(l, "%s is an array, where the layer wants %s", id(), wanted)
	case e.kind == KindString && want != catalog.String:
		c.warn(l, "%s is the string %s, where the layer wants %s", id(), quote(e.data), wanted)
	case (e.kind == KindInt || e.kind == KindFloat) && want >= catalog.String:
		c.warn(l, "%s is one number, where the layer wants %s", id(), wanted)
	case want == catalog.Float && e.Value == unsetInt:
		c.warn(l, "%s is the int -233, which ncnn took for NaN, and not for unset, before September 2026; write it with a point", id())
	case wantsFloats(want) && e.contains(isInt),
		want == catalog.FloatBits && e.contains(func(v Value) bool { return isInt(v) && !canBeFloat(v.word) }):
		c.fail(l, "%s has an int where the layer wants a float, and ncnn would take its bits for one; write it with a point", id())
	case want != catalog.FloatBits && wantsInts(want) && e.contains(isFloat):
		c.fail(l, "%s has a float where the layer wants an int, and ncnn would take its bits for one", id())
	}
}

// sizes checks the parameters that must agree with each other, or with the blobs.
func (c *checker) sizes(l *Layer) {
	p, outputs := l.params, len(l.Outputs)
	if hints := p.Get(catalog.ShapeHints).Len(); hints > 0 && hints != 4*outputs && hints != 5*outputs {
		c.fail(l, "%s has %s for %s, where each takes 4 or 5", describeID(l.class, catalog.ShapeHints), counted(hints, "number"), counted(outputs, "output"))
	}
	if parts := p.Get(0).Len(); l.typeName == "Slice" && parts > 0 && parts < outputs {
		c.fail(l, "%s has %s for %s", describeID(l.class, 0), counted(parts, "size"), counted(outputs, "output"))
	}
	slots := l.declaredSlots()
	for _, slot := range slots {
		if slot.Count <= 0 {
			c.fail(l, "its parameters give its %s tensor %d elements", slot.Name, slot.Count)
			return
		}
	}
	if len(slots) == 0 || !l.class.Convolves() && l.typeName != "InnerProduct" {
		return
	}
	filters := p.integer(0, 0)
	unit, factors := filters, []string{"num_output"}
	for _, name := range []string{"kernel_w", "kernel_h", "kernel_d"} {
		if id, ok := l.class.ID(name); ok {
			unit, factors = catalog.Product(unit, p.integer(id, p.integer(1, 0))), append(factors, name)
		}
	}
	if unit <= 0 || slots[0].Count%unit != 0 {
		c.fail(l, "weight_data_size is %d, which is not a multiple of %s = %d", slots[0].Count, strings.Join(factors, " x "), unit)
	}
	if id, ok := l.class.ID("group"); ok {
		if group := p.integer(id, 1); group <= 0 || filters%group != 0 {
			c.fail(l, "num_output is %d, which is not a multiple of group = %d", filters, group)
		}
	}
}
