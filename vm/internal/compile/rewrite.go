package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// The names that the rewriter makes up. No source can spell them.
const (
	lateName  = "(late)"
	slotName  = "(slot)" // a global whose instructions the linker drops or replaces
	guardName = "(guard)"
	breakName = "(break)"
	argName   = "(arg)"
)

// rewriter walks the tree, and applies the rewrites in mend_*.go from the leaves up.
type rewriter struct {
	*unit
	*body
	depth int
}

// body is what the rewriter knows about the function that it is in.
type body struct {
	*function
	constants map[lua.LValue]struct{} // what lua.Compile will have to pool
	branches  int
	usesArg   bool
	loop      *loop // the innermost, or nil
}

type loop struct{ broken bool }

func (r *rewriter) root(tree *ast.FunctionExpr) {
	if r.Keep != nil {
		tree.Stmts = r.keepLocals(tree.Stmts)
	}
	r.closure(tree)
}

// keepLocals hands each top-level local to Options.Keep:
//
//	local a, b = 1, 2; keep(function() return a, b end)
func (r *rewriter) keepLocals(block []ast.Stmt) (kept []ast.Stmt) {
	for _, s := range block {
		kept = append(kept, s)
		if local, ok := s.(*ast.LocalAssignStmt); ok {
			variables := at(&ast.ReturnStmt{}, s)
			for _, name := range local.Names {
				variables.Exprs = append(variables.Exprs, at(&ast.IdentExpr{Value: name}, s))
			}
			position := r.postpone(lua.LNil, s.Line()) // A function is known by its position.
			closure := span(&ast.FunctionExpr{ParList: &ast.ParList{}, Stmts: []ast.Stmt{variables}}, position, position)
			r.functions[position] = &function{tree: closure}
			kept = append(kept, at(&ast.FuncCallStmt{Expr: r.call(r.Keep, s, closure)}, s))
		}
	}
	return kept
}

func (r *rewriter) closure(tree *ast.FunctionExpr) {
	outer := r.body
	r.body = &body{function: r.functions[tree.Line()], constants: map[lua.LValue]struct{}{}}
	tree.ParList.Names = renamed(tree.ParList.Names)
	r.block(tree.Stmts)
	tree.Stmts = slices.Concat(r.guardUpvalues(tree), r.poolArg(tree), tree.Stmts)
	r.body = outer
}

// descend bounds the depth of the tree, which chains of left-associative
// operators reach without any recursion in the parser.
func (r *rewriter) descend(node ast.PositionHolder) {
	r.depth++
	r.tick(node.Line())
	r.limit(node.Line(), r.depth, maxChain, "operators or elseifs in a row")
}

func (r *rewriter) branch(node ast.PositionHolder) {
	r.branches++
	r.limit(node.Line(), r.branches, maxBranches, "branches in one function")
}

func (r *rewriter) block(block []ast.Stmt) {
	for i, s := range block {
		r.descend(s)
		block[i] = r.statement(s)
		r.depth--
	}
}

func (r *rewriter) statement(s ast.Stmt) ast.Stmt {
	switch s := s.(type) {
	case *ast.AssignStmt:
		r.list(s.Lhs)
		r.list(s.Rhs)
		return r.assignment(s)
	case *ast.LocalAssignStmt:
		s.Names = renamed(s.Names)
		r.list(s.Exprs)
		declareAfterValue(s)
	case *ast.FuncCallStmt:
		s.Expr = r.expression(s.Expr)
	case *ast.ReturnStmt:
		r.list(s.Exprs)
	case *ast.DoBlockStmt:
		r.block(s.Stmts)
	case *ast.IfStmt:
		r.branch(s)
		s.Condition = r.condition(s.Condition)
		r.block(s.Then)
		r.block(s.Else)
	case *ast.WhileStmt:
		if _, forever := s.Condition.(*ast.TrueExpr); !forever || !startsWithCode(s.Stmts) {
			s.Condition = r.condition(s.Condition)
		}
		return r.breakable(s, s.Stmts)
	case *ast.RepeatStmt:
		s.Condition = r.condition(s.Condition)
		return r.breakable(s, s.Stmts)
	case *ast.NumberForStmt:
		s.Name = rename(s.Name)
		entry := r.enterExactly(s)
		s.Init, s.Limit, s.Step = r.bound(s.Init), r.bound(s.Limit), r.bound(s.Step)
		rewritten := r.breakable(s, s.Stmts)
		s.Stmts = append(entry, s.Stmts...)
		return rewritten
	case *ast.GenericForStmt:
		s.Names = renamed(s.Names)
		r.list(s.Exprs)
		r.fillIterator(s)
		return r.breakable(s, s.Stmts)
	case *ast.BreakStmt:
		return r.breakByGoto(s)
	case *ast.GotoStmt, *ast.LabelStmt:
		r.branch(s)
		r.hasGoto, r.loops = true, true
	}
	return s
}

func (r *rewriter) list(list []ast.Expr) {
	for i, e := range list {
		list[i] = r.expression(e)
	}
}

func (r *rewriter) expression(e ast.Expr) ast.Expr {
	r.descend(e)
	e = r.operands(e)
	r.depth--
	return e
}

// operands is expression without the bookkeeping.
func (r *rewriter) operands(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *numeral:
		return r.number(e)
	case *ast.StringExpr:
		return r.pooled(e, lua.LString(e.Value))
	case *ast.IdentExpr:
		if e.Value = rename(e.Value); e.Value == argName {
			r.usesArg = true
		}
		r.poolName(e, e.Value)
	case *ast.AttrGetExpr:
		e.Object, e.Key = r.expression(e.Object), r.expression(e.Key)
	case *ast.FuncCallExpr:
		if e.Func != nil {
			e.Func = r.expression(e.Func)
		} else {
			e.Receiver = r.expression(e.Receiver)
			r.poolName(e, e.Method)
		}
		r.list(e.Args)
	case *ast.TableExpr:
		return r.constructor(e)
	case *ast.FunctionExpr:
		r.closure(e)
	case *ast.LogicalOpExpr:
		r.branch(e)
		e.Lhs, e.Rhs = r.condition(e.Lhs), r.expression(e.Rhs)
	case *ast.RelationalOpExpr:
		r.branch(e)
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.ArithmeticOpExpr:
		return r.arithmetic(e)
	case *ast.StringConcatOpExpr:
		return r.concatenation(e)
	case *ast.UnaryNotOpExpr:
		e.Expr = r.condition(e.Expr)
	case *ast.UnaryMinusOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.UnaryLenOpExpr:
		return r.lengthByCall(e)
	}
	return e
}

// constant returns an expression for any value.
func (r *rewriter) constant(value lua.LValue, where ast.PositionHolder) ast.Expr {
	return span(&ast.IdentExpr{Value: lateName}, r.postpone(value, where.Line()), 0)
}

// call returns a call of a Go function, which gives one value. So does each argument.
func (r *rewriter) call(fn *lua.LFunction, where ast.PositionHolder, args ...ast.Expr) *ast.FuncCallExpr {
	for _, arg := range args {
		single(arg)
	}
	return at(&ast.FuncCallExpr{Func: r.constant(fn, where), Args: args, AdjustRet: true}, where)
}

// slot returns a statement of two instructions: one that loads value, and one that the linker drops.
func slot(value ast.Expr, where ast.PositionHolder) ast.Stmt {
	return at(&ast.AssignStmt{Lhs: []ast.Expr{at(&ast.IdentExpr{Value: slotName}, where)}, Rhs: []ast.Expr{value}}, where)
}
