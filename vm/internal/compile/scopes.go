package compile

import (
	"math"

	"github.com/yuin/gopher-lua/ast"
)

// scope is the stretch of source in which a local variable is visible.
type scope struct{ first, last int }

// setScopes works out where each local ends. lua.Compile knows where they
// start, but gives the ends to the wrong ones as soon as two share a register.
func (l *linker) setScopes() {
	tree, everywhere := l.tree, scope{0, math.MaxInt}
	locals, parameters := l.proto.DbgLocals, len(tree.ParList.Names)
	scopes := declare(nil, parameters, everywhere)
	if tree.ParList.HasVargs && len(locals) > parameters && locals[parameters].Name == "arg" {
		scopes, locals[parameters].Name = append(scopes, everywhere), guardName
	}
	scopes = scopesIn(scopes, tree.Stmts, everywhere)

	positions := l.proto.DbgSourcePositions
	for i, local := range locals {
		local.Name = original(local.Name)
		for local.EndPc = local.StartPc; local.EndPc < len(positions); local.EndPc++ {
			if offset := l.offset(positions[local.EndPc]); offset < scopes[i].first || offset > scopes[i].last {
				break
			}
		}
	}
}

func declare(scopes []scope, count int, s scope) []scope {
	for range count {
		scopes = append(scopes, s)
	}
	return scopes
}

// extent returns the stretch that a block's statements cover.
func extent(block []ast.Stmt) scope {
	if len(block) == 0 {
		return scope{}
	}
	return scope{block[0].Line(), block[len(block)-1].LastLine()}
}

// scopesIn appends the scopes of the locals in a block, in the order in which
// lua.Compile declares them.
func scopesIn(scopes []scope, block []ast.Stmt, within scope) []scope {
	const hiddenInLoop = 3
	for _, s := range block {
		whole := scope{s.Line(), s.LastLine()}
		switch s := s.(type) {
		case *ast.LocalAssignStmt:
			scopes = declare(scopes, len(s.Names), within)
		case *ast.DoBlockStmt:
			scopes = scopesIn(scopes, s.Stmts, whole)
		case *ast.IfStmt:
			scopes = scopesIn(scopes, s.Then, extent(s.Then))
			scopes = scopesIn(scopes, s.Else, extent(s.Else))
		case *ast.WhileStmt:
			scopes = scopesIn(scopes, s.Stmts, whole)
		case *ast.RepeatStmt:
			scopes = scopesIn(scopes, s.Stmts, whole)
		case *ast.NumberForStmt:
			scopes = scopesIn(declare(scopes, hiddenInLoop+1, whole), s.Stmts, whole)
		case *ast.GenericForStmt:
			scopes = scopesIn(declare(scopes, hiddenInLoop+len(s.Names), whole), s.Stmts, whole)
		}
	}
	return scopes
}
