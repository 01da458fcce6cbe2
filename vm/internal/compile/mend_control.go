package compile

import (
	"cmp"
	"math"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// guardUpvalues takes register 0 of a function that has a goto. gopher-lua puts
// "close every upvalue" before a goto that needs to close none:
//
//	local v = 1; local function get() return v end
//	goto on; ::on:: v = 2  -- get() still returns 1
//
// With the register taken, no true CLOSE names it, and the linker drops the rest.
func (r *rewriter) guardUpvalues(tree *ast.FunctionExpr) []ast.Stmt {
	if !r.hasGoto || len(tree.ParList.Names) > 0 || tree.ParList.HasVargs {
		return nil
	}
	return []ast.Stmt{at(&ast.LocalAssignStmt{Names: []string{guardName}}, tree)}
}

// breakByGoto is needed because gopher-lua's break closes only the variables of
// the loop's own block:
//
//	while true do do local v = 1; f = function() return v end break end end
//	local other = 5  -- f() returns 5
func (r *rewriter) breakByGoto(s *ast.BreakStmt) ast.Stmt {
	if r.loop == nil {
		panic(r.errorAt(s.Line(), "no loop to break"))
	}
	r.branch(s)
	r.loop.broken, r.hasGoto = true, true
	return at(&ast.GotoStmt{Label: breakName}, s)
}

// breakable rewrites a loop's body, and gives the loop a label if it needs one.
func (r *rewriter) breakable(s ast.Stmt, body []ast.Stmt) ast.Stmt {
	r.branch(s)
	outer, this := r.loop, new(loop)
	r.loop, r.loops = this, true
	r.block(body)
	r.loop = outer
	if !this.broken {
		return s
	}
	return at(&ast.DoBlockStmt{Stmts: []ast.Stmt{s, at(&ast.LabelStmt{Name: breakName}, s)}}, s)
}

// condition hides a constant that is tested. gopher-lua compiles that to a bare
// jump, and goes astray when it threads a backward jump through one:
//
//	for _ in pairs(t) do if false then local x end ... end  -- can land anywhere
func (r *rewriter) condition(e ast.Expr) ast.Expr {
	if value, ok := scalar(e); ok {
		return r.constant(value, e)
	}
	return r.expression(e)
}

// startsWithCode reports whether a block is sure to compile to something, so
// that "while true" around it does not start with its own backward jump.
func startsWithCode(block []ast.Stmt) bool {
	if len(block) == 0 {
		return false
	}
	switch block[0].(type) {
	case *ast.DoBlockStmt, *ast.LabelStmt:
		return false
	}
	return true
}

// fillIterator passes a loop's expressions through a call, unless they are one
// plain call. gopher-lua fills only as many of the three hidden variables as the
// loop has names, and loses a result that lands in the first of them:
//
//	for k in next, t do end           -- starts from whatever was in the register
//	for k in require('m').f() do end  -- calls nil
func (r *rewriter) fillIterator(s *ast.GenericForStmt) {
	call, isCall := s.Exprs[0].(*ast.FuncCallExpr)
	if len(s.Exprs) > 1 || !isCall || !multiple(call) || !isPath(cmp.Or(call.Func, call.Receiver)) {
		s.Exprs = []ast.Expr{at(&ast.FuncCallExpr{Func: r.constant(identity, s), Args: s.Exprs}, s)}
	}
}

// isPath reports whether an expression starts with a variable that is only indexed.
func isPath(e ast.Expr) bool {
	if index, ok := e.(*ast.AttrGetExpr); ok {
		return isPath(index.Object)
	}
	_, ok := e.(*ast.IdentExpr)
	return ok
}

var identity = &lua.LFunction{IsG: true, GFunction: (*lua.LState).GetTop}

// bound adds 0 to a bound that might be a string, which gopher-lua refuses:
//
//	for i = 1, arg[1] do end
func (r *rewriter) bound(e ast.Expr) ast.Expr {
	switch e.(type) {
	case nil:
		return nil
	case *numeral, *ast.ArithmeticOpExpr, *ast.UnaryLenOpExpr, *ast.UnaryMinusOpExpr:
		return r.expression(e)
	}
	e = r.expression(e)
	return at(&ast.ArithmeticOpExpr{Operator: "+", Lhs: e, Rhs: at(&ast.NumberExpr{Value: "0"}, e)}, e)
}

// loopEntry is a late value that asks the linker for a loop's first test.
type loopEntry struct {
	lua.LNilType
	// direction is the sign of the step, or 0 if only the running program knows.
	direction int
}

// enterExactly returns room, at the start of a loop's body, for the linker to
// test the first value as it is. gopher-lua subtracts the step and adds it again:
//
//	for x = 0.1, 1 do print(x == 0.1) end  -- false
func (r *rewriter) enterExactly(s *ast.NumberForStmt) []ast.Stmt {
	step := &numeral{value: 1}
	if s.Step != nil {
		step, _ = s.Step.(*numeral)
	}
	if start, _ := s.Init.(*numeral); start.isSmallInteger() && step.isSmallInteger() {
		return nil
	}
	entry, slots := &loopEntry{}, 4
	if step != nil {
		entry.direction, slots = -1, 1
		if step.value > 0 {
			entry.direction = 1
		}
	}
	room := []ast.Stmt{slot(r.constant(entry, s), s)}
	for len(room) < slots {
		room = append(room, slot(at(&ast.NilExpr{}, s), s))
	}
	return room
}

func (n *numeral) isSmallInteger() bool {
	return n != nil && n.value == math.Trunc(n.value) && math.Abs(n.value) < 1<<52
}
