package sig

import (
	"slices"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// variant is a form with each optional parameter either present or absent.
type variant struct {
	*form
	given []int // the parameter that each argument goes to, less a variadic one
}

// dispatchTable lists, for each count of arguments, the variants to try in
// order. Its last row serves every larger count.
type dispatchTable [][]variant

func newDispatchTable(forms []*form) dispatchTable {
	longest := 0
	for _, f := range forms {
		longest = max(longest, len(f.params))
	}
	table := make(dispatchTable, longest+2)
	for _, f := range forms {
		for _, v := range f.variants() {
			for count := len(v.given); count < len(table); count++ {
				if count == len(v.given) || f.variadic() {
					table[count] = append(table[count], v)
				}
			}
		}
	}
	return table
}

func (f *form) variants() []variant {
	fixed := f.params
	if f.variadic() {
		fixed = fixed[:len(fixed)-1]
	}
	// Doubling the list at each optional parameter counts in binary, with
	// the first as the lowest bit.
	variants := []variant{{form: f}}
	for i, p := range fixed {
		with := slices.Clone(variants)
		for j := range with {
			with[j].given = append(slices.Clip(with[j].given), i)
		}
		if p.optional {
			variants = append(variants, with...)
		} else {
			variants = with
		}
	}
	return variants
}

// leniency says how far a match may stray from the letter of a form.
type leniency uint8

const (
	exactly    leniency = iota
	coercing            // numbers and strings stand for each other
	skipping            // and nil stands for an optional parameter
	shortening          // and trailing arguments were dropped
)

// match finds the form that accepts the arguments on the stack, and fills c.
func (table dispatchTable) match(c *Call, fixed tensor.Type, strict bool) *form {
	if f := table.try(c, c.top, fixed, exactly); f != nil {
		return f
	}
	if f := table.try(c, c.top, fixed, coercing); f != nil {
		return f
	}
	if f := table.tryTypeName(c, fixed); f != nil || strict {
		return f
	}
	if f := table.try(c, c.top, fixed, skipping); f != nil {
		return f
	}
	longest := len(table) - 2
	for count := c.top; count > longest || count > 0 && c.L.Get(count).IsNil(); {
		count = min(count-1, longest)
		if f := table.try(c, count, fixed, shortening); f != nil {
			return f
		}
	}
	return nil
}

// tryTypeName lets a last argument choose the element type, as in
// torch.zeros(3, 'torch.FloatTensor').
func (table dispatchTable) tryTypeName(c *Call, fixed tensor.Type) *form {
	name, ok := c.L.Get(c.top).AsString()
	for t := range tensor.NumTypes {
		if ok && fixed == noType && name == t.TensorName() {
			if f := table.try(c, c.top-1, t, coercing); f != nil && f.typed {
				return f
			}
		}
	}
	return nil
}

func (table dispatchTable) try(c *Call, count int, fixed tensor.Type, how leniency) *form {
	// A nil among sizes is a misspelt variable, and never an omission.
	if how == shortening && len(table[len(table)-1]) > 0 {
		return nil
	}
	row := table[min(count, len(table)-1)]
	for i := range row {
		if v := &row[i]; v.accept(c, count, fixed, how) {
			if c.Type == noType {
				c.Type = c.DefaultType
			}
			v.fillDefaults(c)
			return v.form
		}
	}
	return nil
}

func (v *variant) accept(c *Call, count int, fixed tensor.Type, how leniency) bool {
	clear(c.args)
	c.args = slices.Grow(c.args[:0], len(v.params))[:len(v.params)]
	c.Type = fixed
	for position, i := range v.given {
		p, value := &v.params[i], c.L.Get(position+1)
		if !p.accept(c, &c.args[i], value, how >= coercing) && (how < skipping || !p.optional || !value.IsNil()) {
			return false
		}
	}
	if !v.variadic() {
		return true
	}
	c.restFrom, c.restTo = len(v.given)+1, count
	return v.params[len(v.params)-1].kinds[0].sort == theRest || c.acceptSizes(how >= coercing)
}

func (p *param) accept(c *Call, arg *argument, value machine.Value, coerce bool) bool {
	for i := range p.kinds {
		if p.kinds[i].accept(c, arg, value, coerce) {
			arg.given = true
			return true
		}
	}
	return false
}

func (k *kind) accept(c *Call, arg *argument, value machine.Value, coerce bool) (ok bool) {
	switch k.sort {
	case aTensor:
		t := tensorIn(value)
		if ok = t != nil && (k.dims == 0 || k.dims == t.Dim()) && c.unify(k.element, t.Type()); ok {
			arg.tensor = t
		}
	case aStorage:
		s, isStorage := luat.Unwrap[*tensor.Storage](value)
		ok = isStorage && c.unify(k.element, s.Type())
	case aTensorList:
		ok = c.acceptTensors(value)
	case aNumber:
		arg.number, ok = toNumber(value, coerce)
	case anIndex:
		arg.number, ok = toNumber(value, coerce)
		arg.isIndex = ok
	case aString:
		if coerce && value.IsText() {
			value = machine.String(value.Text())
		}
		_, ok = value.AsString()
	case aLiteral:
		text, isString := value.AsString()
		ok = isString && text == k.text
	case aBool:
		_, ok = value.AsBool()
	case aTable:
		_, ok = value.AsTable()
	case aFunction:
		_, ok = value.AsFunction()
	case anInstance:
		object, isObject := luat.Unwrap[elem.Object](value)
		ok = isObject && object.TypeName() == k.text || c.Is(value, k.text)
	case anything:
		ok = true
	}
	if ok {
		arg.value, arg.filled = value, true
	}
	return ok
}

// tensorIn is luat.Unwrap for the hottest case, spelled out so that it inlines.
func tensorIn(value machine.Value) *tensor.Tensor {
	t, _ := value.Object().(*tensor.Tensor)
	return t
}

// unify reports whether got is the wanted element type, binding T if it is free.
func (c *Call) unify(want, got tensor.Type) bool {
	if want != callType {
		return want == noType || want == got
	}
	if c.Type == noType {
		c.Type = got
	}
	return c.Type == got
}

func (c *Call) acceptTensors(value machine.Value) bool {
	list, ok := value.AsTable()
	if !ok || list.GetInt(1).IsNil() {
		return false
	}
	for i := 1; !list.GetInt(i).IsNil(); i++ {
		if t := tensorIn(list.GetInt(i)); t == nil || !c.unify(callType, t.Type()) {
			return false
		}
	}
	return true
}

func (c *Call) acceptSizes(coerce bool) bool {
	c.sizes = c.sizes[:0]
	if s, ok := luat.Unwrap[*tensor.Storage](c.L.Get(c.restFrom)); ok && c.restFrom == c.restTo {
		// One size past the limit is enough for the operation to refuse it.
		for i := 0; s.Type() == tensor.Long && i < min(s.Len(), tensor.MaxDim+1); i++ {
			size, _ := s.At(i)
			c.sizes = append(c.sizes, int(size.Int()))
		}
		return s.Type() == tensor.Long
	}
	for i := c.restFrom; i <= c.restTo; i++ {
		size, ok := toNumber(c.L.Get(i), coerce)
		if !ok {
			return false
		}
		c.sizes = append(c.sizes, Truncate(size))
	}
	return true
}

func toNumber(value machine.Value, coerce bool) (float64, bool) {
	if value.IsNumber() || value.IsString() && !coerce {
		return value.AsNumber()
	}
	return value.ToNumber()
}

func (f *form) fillDefaults(c *Call) {
	for i := range f.params {
		p, arg := &f.params[i], &c.args[i]
		switch k := &p.kinds[0]; {
		case arg.given:
		case p.sameAs >= 0:
			*arg = c.args[p.sameAs]
			arg.given = false
		case !p.fallback.IsNil():
			p.accept(c, arg, p.fallback, false)
			arg.given = false
		case p.returned && k.sort == aTensor && k.element < noType:
			arg.tensor = tensor.Empty(k.element)
		case p.returned && k.sort == aTensor:
			arg.tensor = tensor.Empty(c.Type)
		}
	}
}
