package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

const (
	// batch is how many items gopher-lua stores with one instruction, and
	// maxBatched is how many items those instructions can number.
	batch      = 50
	maxBatched = 510 * batch
	// minTemplate is the fewest entries for which a constructor becomes a template.
	minTemplate = 64
)

func (r *rewriter) constructor(e *ast.TableExpr) ast.Expr {
	if t, size := templateOf(e); t != nil && size >= minTemplate {
		return r.call(&lua.LFunction{IsG: true, GFunction: t.push}, e)
	}
	count, rest := numberLateItems(e)
	for _, field := range e.Fields {
		if field.Key != nil {
			field.Key = r.expression(field.Key)
			singleValue(field)
		}
		field.Value = r.expression(field.Value)
	}
	if rest == nil {
		return e
	}
	call := r.call(appendItems, e, e, r.constant(lua.LNumber(count), e))
	call.Args = append(call.Args, r.expression(rest))
	return call
}

// singleValue stops gopher-lua from also taking a last keyed value for items:
//
//	{1, 2, k = f()}  -- has three items
func singleValue(field *ast.Field) { single(field.Value) }

// numberLateItems gives items explicit keys from the point where gopher-lua
// would lose count: after a full batch that is not followed by a plain item.
//
//	{1, 2, ..., 50, k = v}  -- stores the batch again, from stale registers
//	{1, 2, ..., 50, f()}    -- stores the results from 1
//
// If a call or "..." ends such a list, it is taken out and returned with the
// number of items before it.
func numberLateItems(e *ast.TableExpr) (count int, rest ast.Expr) {
	last, numbering := len(e.Fields)-1, false
	isOpen := func(i int) bool { return i == last && e.Fields[i].Key == nil && multiple(e.Fields[i].Value) }
	for i, field := range e.Fields {
		if isOpen(i) && numbering {
			e.Fields = e.Fields[:i]
			return count, field.Value
		}
		if field.Key != nil || isOpen(i) {
			continue
		}
		if count++; count%batch == 0 && i < last {
			numbering = numbering || count >= maxBatched || e.Fields[i+1].Key != nil || isOpen(i+1)
		}
		if numbering {
			field.Key = span(&numeral{value: float64(count)}, e.Line(), 0)
		}
	}
	return count, nil
}

// appendItems(t, n, ...) stores its values after the first n items, and returns t.
var appendItems = &lua.LFunction{IsG: true, GFunction: func(L *lua.LState) int {
	t, count := L.ToTable(1), L.ToInt(2)
	for i := 3; i <= L.GetTop(); i++ {
		t.RawSetInt(count+i-2, L.Get(i))
	}
	L.SetTop(1)
	return 1
}}

// template is a constructor with nothing but literals in it. It needs no code,
// so a file of data can be of any size.
type template struct {
	lua.LNilType
	items, keys, values []lua.LValue // scalars and templates
}

// templateOf returns a constructor's template and how many entries that has at
// all levels, or nil.
func templateOf(e *ast.TableExpr) (t *template, size int) {
	t = new(template)
	for _, field := range e.Fields {
		value, ok := scalar(field.Value)
		if nested, isTable := field.Value.(*ast.TableExpr); isTable {
			inner, innerSize := templateOf(nested)
			value, ok, size = inner, inner != nil, size+innerSize
		}
		key, keyed := scalar(field.Key)
		switch {
		case ok && field.Key == nil:
			t.items = append(t.items, value)
		case ok && keyed && key != lua.LNil && key == key: // NaN is no key either.
			t.keys, t.values = append(t.keys, key), append(t.values, value)
		default:
			return nil, 0
		}
	}
	return t, size + len(e.Fields)
}

func (t *template) push(L *lua.LState) int {
	L.Push(instantiate(L, t))
	return 1
}

func instantiate(L *lua.LState, value lua.LValue) lua.LValue {
	t, ok := value.(*template)
	if !ok {
		return value
	}
	table := L.CreateTable(len(t.items), len(t.keys))
	for i, key := range t.keys {
		table.RawSet(key, instantiate(L, t.values[i]))
	}
	for i, item := range t.items {
		table.RawSetInt(i+1, instantiate(L, item))
	}
	return table
}

// lengthByCall lets the engine measure a table. gopher-lua gives the largest key:
//
//	local seen = {}; seen[900000] = true; print(#seen)  -- 900000, for 0
func (r *rewriter) lengthByCall(e *ast.UnaryLenOpExpr) ast.Expr {
	return r.call(r.Operators.Length, e, r.expression(e.Expr))
}

// clearByCall lets the engine shorten an array when its last item goes.
// gopher-lua keeps the nil, and # counts back over all of them:
//
//	while #stack > 0 do stack[#stack] = nil end  -- takes quadratic time
func (r *rewriter) clearByCall(s *ast.AssignStmt, target *ast.AttrGetExpr) ast.Stmt {
	_, clears := s.Rhs[0].(*ast.NilExpr)
	if _, named := target.Key.(*ast.StringExpr); named || !clears {
		return s
	}
	return at(&ast.FuncCallStmt{Expr: r.call(r.Operators.Clear, target, target.Object, target.Key)}, s)
}
