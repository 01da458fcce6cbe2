package compile

import (
	"slices"
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

// assignment chooses the rewrite, if any, for an assignment.
func (r *rewriter) assignment(s *ast.AssignStmt) ast.Stmt {
	if len(s.Rhs) > 1 || len(s.Lhs) > 1 && (!multiple(s.Rhs[0]) || slices.ContainsFunc(s.Lhs, isIndex)) {
		return throughTemporaries(s)
	}
	if len(s.Lhs) > 1 {
		return s
	}
	dropParentheses(s)
	switch target := s.Lhs[0].(type) {
	case *ast.IdentExpr:
		if _, logical := s.Rhs[0].(*ast.LogicalOpExpr); logical {
			return throughTemporaries(s)
		}
	case *ast.AttrGetExpr:
		if isLiteral(target.Object) {
			return throughTemporaries(s)
		}
		return r.clearByCall(s, target)
	}
	return s
}

func isIndex(e ast.Expr) bool {
	_, ok := e.(*ast.AttrGetExpr)
	return ok
}

func isLiteral(e ast.Expr) bool {
	_, ok := e.(ast.ConstExpr)
	return ok
}

// throughTemporaries evaluates everything before it assigns anything. gopher-lua
// writes each value straight into its variable, and confuses the registers:
//
//	a, b = b, a              -- gives b, b
//	G, t.x = 'g', v          -- sets G to 'x'
//	x = (t[1] or f()) and x  -- overwrites x before reading it
//	(5).x = 1                -- writes into some local's table
func throughTemporaries(s *ast.AssignStmt) ast.Stmt {
	block, count := at(&ast.DoBlockStmt{}, s), 0
	declare := func(n int, values ...ast.Expr) (variables []ast.Expr) {
		local := at(&ast.LocalAssignStmt{Exprs: values}, s)
		for range n {
			count++
			name := "(" + strconv.Itoa(count) + ")"
			local.Names, variables = append(local.Names, name), append(variables, at(&ast.IdentExpr{Value: name}, s))
		}
		block.Stmts = append(block.Stmts, local)
		return variables
	}
	for _, target := range s.Lhs {
		if index, ok := target.(*ast.AttrGetExpr); ok {
			if index.Object = declare(1, index.Object)[0]; !isLiteral(index.Key) {
				index.Key = declare(1, index.Key)[0]
			}
		}
	}
	values := declare(len(s.Lhs), s.Rhs...)
	for i, target := range slices.Backward(s.Lhs) {
		block.Stmts = append(block.Stmts, at(&ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: values[i : i+1]}, s))
	}
	return block
}

// dropParentheses removes them from the only value of an assignment, where they
// mean nothing. With them, gopher-lua evaluates into the variable's own register
// and clears those above:
//
//	local a, b, c = 0, 1, 2
//	a = (...)  -- b and c become Go's nil
func dropParentheses(s *ast.AssignStmt) { adjust(s.Rhs[0], false) }

// declareAfterValue adds a second value, since gopher-lua takes a local with a
// lone function for "local function":
//
//	local type = function(v) return type(v) end  -- calls itself
func declareAfterValue(s *ast.LocalAssignStmt) {
	if len(s.Names) == 1 && len(s.Exprs) == 1 {
		if _, ok := s.Exprs[0].(*ast.FunctionExpr); ok {
			s.Exprs = append(s.Exprs, at(&ast.NilExpr{}, s))
		}
	}
}

// rename gives every variable called arg another name, until the linker gives it
// back. gopher-lua declares Lua 5.0's arg in each vararg function, unless that is
// switched off for the whole process:
//
//	local function main(...) return arg[1] end  -- is not the command line
func rename(name string) string {
	if name == "arg" {
		return argName
	}
	return name
}

func renamed(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = rename(name)
	}
	return names
}

// poolArg makes "arg" a constant of a function that may mean the global. The
// interpreter takes names from a list that only lua.Compile can add to.
func (r *rewriter) poolArg(tree *ast.FunctionExpr) []ast.Stmt {
	if !r.usesArg {
		return nil
	}
	return []ast.Stmt{slot(at(&ast.StringExpr{Value: "arg"}, tree), tree)}
}
