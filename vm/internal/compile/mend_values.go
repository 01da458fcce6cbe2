package compile

import (
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// scalar returns the value of a literal that is not a table or a function.
func scalar(e ast.Expr) (lua.LValue, bool) {
	switch e := e.(type) {
	case *numeral:
		return lua.LNumber(e.value), true
	case *ast.StringExpr:
		return lua.LString(e.Value), true
	case *ast.TrueExpr:
		return lua.LTrue, true
	case *ast.FalseExpr:
		return lua.LFalse, true
	case *ast.NilExpr:
		return lua.LNil, true
	}
	return nil, false
}

// number spells a number so that gopher-lua reads it rightly, or has it loaded
// late. Left to itself, it reads numerals as Go does and pools -0 with 0:
//
//	0017, 1e999, 0xffffffffffffffff  -- 15, nan, nan
func (r *rewriter) number(e *numeral) ast.Expr {
	if math.IsNaN(e.value) || math.IsInf(e.value, 0) || e.value == 0 && math.Signbit(e.value) {
		return r.constant(lua.LNumber(e.value), e)
	}
	return r.pooled(at(&ast.NumberExpr{Value: strconv.FormatFloat(e.value, 'g', -1, 64)}, e), lua.LNumber(e.value))
}

// directConstants is how many constants an instruction can take as operands.
const directConstants = 256

// pooled leaves a function's first constants to gopher-lua, and has the others
// loaded late. It finds each by a linear search, so 20,000 take it two seconds.
func (r *rewriter) pooled(e ast.Expr, value lua.LValue) ast.Expr {
	if _, known := r.constants[value]; !known && len(r.constants) >= directConstants {
		return r.constant(value, e)
	}
	r.constants[value] = struct{}{}
	return e
}

// poolName counts the name of a variable or method, which cannot be loaded late.
func (r *rewriter) poolName(e ast.Expr, name string) {
	r.constants[lua.LString(name)] = struct{}{}
	r.limit(e.Line(), len(r.constants), maxGlobals, "different names in one function")
}

// arithmetic replaces two operators by calls. gopher-lua's % is C's fmod with
// the sign changed, and its ^ loses a bit with each squaring:
//
//	1 % 0.1          -- 0.09999999999999995, for 0
//	0.999 ^ 100000   -- wrong from the 12th digit
func (r *rewriter) arithmetic(e *ast.ArithmeticOpExpr) ast.Expr {
	exponent, _ := e.Rhs.(*numeral)
	e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	switch {
	case e.Operator == "%":
		return r.call(r.Operators.Mod, e, e.Lhs, e.Rhs)
	case e.Operator == "^" && (exponent == nil || exponent.value != 2 && exponent.value != 0.5):
		return r.call(r.Operators.Pow, e, e.Lhs, e.Rhs)
	}
	return e
}

// concatenation replaces a chain of .. by one call, since gopher-lua's formats
// numbers as Go does, and builds a string of any size:
//
//	'v=' .. 1/3  -- v=0.3333333333333333
func (r *rewriter) concatenation(e *ast.StringConcatOpExpr) ast.Expr {
	var parts []ast.Expr
	rest := ast.Expr(e)
	for link, ok := e, true; ok; link, ok = rest.(*ast.StringConcatOpExpr) {
		parts, rest = append(parts, link.Lhs), link.Rhs
	}
	parts = append(parts, rest)
	r.list(parts)
	return r.call(r.Operators.Concat, e, parts...)
}
