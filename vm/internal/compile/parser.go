package compile

import (
	"fmt"

	"github.com/yuin/gopher-lua/ast"

	"github.com/wicklua/wick/vm/internal/bytecode"
)

// parser builds gopher-lua's tree by recursive descent. gopher-lua's own parser
// lacks part of the dialect, cannot be told to stop at a depth, and says no
// more than "syntax error".
//
// A statement spans its first to its last token. An expression is placed at the
// token whose line an error in it should name.
type parser struct {
	lexer
	token    token
	ahead    *token // the token after that, if it has been read
	previous int    // where the last token that was passed starts
	nesting  int
}

func newParser(u *unit) *parser { return &parser{lexer: lexer{unit: u}} }

// root parses the whole source.
func (p *parser) root(form bytecode.Form) (tree *ast.FunctionExpr) {
	if form == bytecode.Main {
		p.skipPreamble()
		p.advance()
		tree = &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: p.block()}
		p.functions[0] = &function{tree: span(tree, 0, p.previous), form: form}
	} else {
		p.advance()
		tree = p.function(form, 0)
	}
	p.expect(endOfSource)
	return tree
}

func (p *parser) advance() {
	p.previous = p.token.start
	if p.ahead != nil {
		p.token, p.ahead = *p.ahead, nil
	} else {
		p.token = p.scan()
	}
}

func (p *parser) lookAhead() kind {
	if p.ahead == nil {
		p.ahead = new(p.scan())
	}
	return p.ahead.kind
}

// fail reports an error at the current token.
func (p *parser) fail(format string, a ...any) {
	message := fmt.Sprintf(format, a...)
	if p.token.kind == endOfSource {
		p.failAtEnd(message)
	}
	panic(p.errorAt(p.token.end, "%s near '%s'", message, excerpt(p.source[p.token.start:p.token.end])))
}

func (p *parser) accept(k kind) bool {
	found := p.token.kind == k
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(k kind) {
	if !p.accept(k) {
		p.fail("'%s' expected", k)
	}
}

// close expects the token that ends what the one at start began.
func (p *parser) close(closing, opening kind, start int) {
	if p.token.kind != closing && p.line(start) != p.line(p.token.start) {
		p.fail("'%s' expected (to close '%s' at line %d)", closing, opening, p.line(start))
	}
	p.expect(closing)
}

func (p *parser) name() string {
	word := p.token.text
	p.expect(name)
	return word
}

// names reads the rest of a list of names.
func (p *parser) names(first string) []string {
	names := []string{first}
	for p.accept(",") {
		names = append(names, p.name())
	}
	return names
}

func (p *parser) descend() {
	if p.nesting++; p.nesting > maxNesting {
		panic(p.errorAt(p.token.start, "chunk has too many syntax levels"))
	}
}

func (p *parser) blockEnds() bool {
	switch p.token.kind {
	case endOfSource, "end", "else", "elseif", "until":
		return true
	}
	return false
}

func (p *parser) block() (block []ast.Stmt) {
	p.descend()
	for !p.blockEnds() {
		start := p.token.start
		if p.accept(";") {
			continue
		}
		s := p.statement()
		span(s, start, p.previous)
		if local, ok := s.(*localFunction); ok {
			block = append(block, at(&ast.LocalAssignStmt{Names: []string{local.name}}, s))
			s = &local.AssignStmt
		}
		block = append(block, s)
		if _, last := s.(*ast.ReturnStmt); last {
			p.accept(";")
			break
		}
	}
	p.nesting--
	return block
}

// localFunction is "local function f", which is short for a declaration and an assignment.
type localFunction struct {
	ast.AssignStmt
	name string
}

func (p *parser) statement() ast.Stmt {
	start := p.token.start
	switch {
	case p.token.kind == name || p.token.kind == "(":
		return p.callOrAssignment()
	case p.accept("local"):
		return p.local()
	case p.accept("if"):
		return p.conditional(start)
	case p.accept("return"):
		if p.blockEnds() || p.token.kind == ";" {
			return &ast.ReturnStmt{}
		}
		return &ast.ReturnStmt{Exprs: p.expressions()}
	case p.accept("function"):
		return p.definition(start)
	case p.accept("for"):
		return p.forLoop(start)
	case p.accept("while"):
		return &ast.WhileStmt{Condition: p.expression(), Stmts: p.body("while", start)}
	case p.accept("repeat"):
		body := p.block()
		p.close("until", "repeat", start)
		return &ast.RepeatStmt{Stmts: body, Condition: p.expression()}
	case p.token.kind == "do":
		return &ast.DoBlockStmt{Stmts: p.body("do", start)}
	case p.accept("goto"):
		return &ast.GotoStmt{Label: p.name()}
	case p.accept("break"):
		return &ast.BreakStmt{}
	case p.accept("::"):
		label := &ast.LabelStmt{Name: p.name()}
		p.expect("::")
		return label
	}
	p.fail("unexpected symbol")
	return nil
}

// body reads "do ... end".
func (p *parser) body(opening kind, start int) []ast.Stmt {
	p.expect("do")
	block := p.block()
	p.close("end", opening, start)
	return block
}

func (p *parser) callOrAssignment() ast.Stmt {
	e, bare := p.suffixed()
	if _, isCall := e.(*ast.FuncCallExpr); isCall && bare {
		return &ast.FuncCallStmt{Expr: e}
	}
	s := &ast.AssignStmt{}
	for {
		_, isCall := e.(*ast.FuncCallExpr)
		if isCall || !bare {
			p.fail("syntax error")
		}
		if s.Lhs = append(s.Lhs, e); !p.accept(",") {
			break
		}
		e, bare = p.suffixed()
	}
	p.expect("=")
	s.Rhs = p.expressions()
	return s
}

func (p *parser) local() ast.Stmt {
	if start := p.token.start; p.accept("function") {
		target := p.variable()
		return &localFunction{name: target.Value, AssignStmt: ast.AssignStmt{
			Lhs: []ast.Expr{target}, Rhs: []ast.Expr{p.function(bytecode.Plain, start)},
		}}
	}
	s := &ast.LocalAssignStmt{Names: p.names(p.name())}
	if p.accept("=") {
		s.Exprs = p.expressions()
	}
	return s
}

// definition reads "function a.b:c() ... end" as the assignment that it is short for.
func (p *parser) definition(start int) ast.Stmt {
	target, form := ast.Expr(p.variable()), bytecode.Plain
	for p.accept(".") {
		target = p.field(target)
	}
	if p.accept(":") {
		target, form = p.field(target), bytecode.Method
	}
	return &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{p.function(form, start)}}
}

// conditional reads an if, in which each elseif becomes an if inside an else.
func (p *parser) conditional(start int) ast.Stmt {
	var arms []*ast.IfStmt
	for more := true; more; more = p.accept("elseif") {
		arm := span(&ast.IfStmt{}, p.previous, 0)
		arm.Condition = p.expression()
		p.expect("then")
		arm.Then = p.block()
		if len(arms) > 0 {
			arms[len(arms)-1].Else = []ast.Stmt{arm}
		}
		arms = append(arms, arm)
	}
	if p.accept("else") {
		arms[len(arms)-1].Else = p.block()
	}
	p.close("end", "if", start)
	for _, arm := range arms {
		arm.SetLastLine(p.previous)
	}
	return arms[0]
}

func (p *parser) forLoop(start int) ast.Stmt {
	first := p.name()
	if p.accept("=") {
		s := &ast.NumberForStmt{Name: first, Init: p.expression()}
		p.expect(",")
		if s.Limit = p.expression(); p.accept(",") {
			s.Step = p.expression()
		}
		s.Stmts = p.body("for", start)
		return s
	}
	if p.token.kind != "," && p.token.kind != "in" {
		p.fail("'=' or 'in' expected")
	}
	names := p.names(first)
	p.expect("in")
	return &ast.GenericForStmt{Names: names, Exprs: p.expressions(), Stmts: p.body("for", start)}
}

// function reads from the parameters on. The keyword was at start.
func (p *parser) function(form bytecode.Form, start int) *ast.FunctionExpr {
	tree, open := &ast.FunctionExpr{ParList: &ast.ParList{}}, p.token.start
	if form == bytecode.Method {
		tree.ParList.Names = []string{"self"}
	}
	p.expect("(")
	for more := p.token.kind != ")"; more; more = !tree.ParList.HasVargs && p.accept(",") {
		if tree.ParList.HasVargs = p.accept("..."); !tree.ParList.HasVargs {
			tree.ParList.Names = append(tree.ParList.Names, p.name())
		}
	}
	p.expect(")")
	tree.Stmts = p.block()
	p.close("end", "function", start)
	p.functions[open] = &function{tree: span(tree, open, p.previous), form: form}
	p.limit(open, len(p.functions), maxFunctions, "functions in one chunk")
	return tree
}
