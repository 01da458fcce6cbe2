package syntax

import "fmt"

// parser builds the tree by recursive descent.
type parser struct {
	lexer
	token, previous token
	ahead           *token // the token after the current one, if it has been read
	nesting         int
	function        *function
}

// root parses the whole source.
func (p *parser) root() *Function {
	tree := &Function{Form: p.Form, Line: p.Line}
	if len(p.Outer) > maxUpvalues {
		panic(p.errorAt(p.Line, "function has more than %d upvalues", maxUpvalues))
	}
	for _, name := range p.Outer {
		tree.Upvalues = append(tree.Upvalues, Capture{Name: name})
	}
	if p.Form == Main {
		p.skipPreamble()
		p.advance()
		p.function = &function{tree: tree}
		p.openBlock()
		tree.IsVararg, tree.Source = true, p.source
		tree.Body = p.statements()
		tree.Line, tree.LastLine = 0, max(p.previous.line, p.Line)
		p.expect(endOfSource)
		p.closeBlock()
		return tree
	}
	p.advance()
	p.define(tree, p.Line)
	p.expect(endOfSource)
	return tree
}

func (p *parser) advance() {
	p.previous = p.token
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
	panic(p.errorAt(p.line, "%s near '%s'", message, excerpt(p.source[p.token.start:p.token.end])))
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

// close expects the token that ends what another began, on the given line.
func (p *parser) close(closing, opening kind, line int) {
	if p.token.kind != closing && line != p.token.line {
		p.fail("'%s' expected (to close '%s' at line %d)", closing, opening, line)
	}
	p.expect(closing)
}

func (p *parser) name() string {
	p.expect(name)
	return p.previous.value.Text
}

// variables reads the rest of a list of names. They are not yet in scope.
func (p *parser) variables(first string) []*Variable {
	list := []*Variable{{Name: first}}
	for p.accept(",") {
		list = Push(p, list, &Variable{Name: p.name()})
	}
	return list
}

func (p *parser) descend() {
	if p.nesting++; p.nesting > maxNesting {
		panic(p.errorAt(p.token.line, "chunk has too many syntax levels"))
	}
}

func (p *parser) blockEnds() bool {
	switch p.token.kind {
	case endOfSource, "end", "else", "elseif", "until":
		return true
	}
	return false
}

// block reads statements in a scope of their own, which starts with the given variables.
func (p *parser) block(variables ...*Variable) []Stmt {
	p.openBlock()
	p.declare(variables...)
	body := p.statements()
	p.closeBlock()
	return body
}

func (p *parser) statements() (body []Stmt) {
	for !p.blockEnds() {
		switch line := p.token.line; {
		case p.accept(";"):
		case p.token.kind == "::":
			for _, label := range p.labels() {
				body = Push(p, body, label)
			}
		case p.accept("return"):
			s := &Return{}
			if !p.blockEnds() && p.token.kind != ";" {
				s.Values = p.expressions()
			}
			p.accept(";")
			return Push(p, body, Stmt{s, line})
		default:
			body = Push(p, body, Stmt{p.statement(line), line})
		}
	}
	return body
}

// labels reads a run of labels and empty statements.
func (p *parser) labels() (run []Stmt) {
	for {
		if line := p.token.line; p.accept("::") {
			run = Push(p, run, Stmt{&Label{p.name()}, line})
			p.expect("::")
		} else if !p.accept(";") {
			break
		}
	}
	for _, s := range run {
		p.place(s.Action.(*Label), s.Line, p.blockEnds() && p.token.kind != "until")
	}
	return run
}

func (p *parser) statement(line int) Action {
	switch {
	case p.token.kind == "goto" || p.token.kind == name && p.token.value.Text == "goto" && p.lookAhead() == name:
		p.advance()
		s := &Goto{}
		p.jump(p.name(), jump{s, line, len(p.function.locals)})
		return s
	case p.token.kind == name || p.token.kind == "(":
		return p.callOrAssignment()
	case p.accept("local"):
		return p.local()
	case p.accept("if"):
		return p.conditional(line)
	case p.accept("function"):
		return p.definition(line)
	case p.accept("for"):
		return p.forLoop(line)
	case p.accept("while"):
		return &While{Condition: p.expression(), Body: p.loopBody("while", line)}
	case p.accept("repeat"):
		return p.repeat(line)
	case p.accept("do"):
		s := &Do{p.block()}
		p.close("end", "do", line)
		return s
	case p.accept("break"):
		if p.function.loops == 0 {
			panic(p.errorAt(line, "no loop to break"))
		}
		return &Break{}
	}
	p.fail("unexpected symbol")
	return nil
}

// loopBody reads "do ... end".
func (p *parser) loopBody(opening kind, line int, variables ...*Variable) []Stmt {
	p.expect("do")
	p.function.loops++
	body := p.block(variables...)
	p.function.loops--
	p.close("end", opening, line)
	return body
}

func (p *parser) repeat(line int) Action {
	p.openBlock()
	p.function.loops++
	s := &Repeat{Body: p.statements()}
	p.function.loops--
	p.close("until", "repeat", line)
	s.Condition = p.expression()
	p.closeBlock()
	return s
}

func (p *parser) callOrAssignment() Action {
	e, bare := p.suffixed()
	if call, isCall := e.(*Call); isCall {
		return call
	}
	s := &Assign{}
	for {
		if _, isCall := e.(*Call); isCall || !bare {
			p.fail("syntax error")
		}
		if s.Targets = Push(p, s.Targets, e); !p.accept(",") {
			break
		}
		e, bare = p.suffixed()
	}
	p.expect("=")
	s.Values = p.expressions()
	return s
}

func (p *parser) local() Action {
	if line := p.token.line; p.accept("function") {
		v := &Variable{Name: p.name()}
		p.declare(v)
		return &LocalFunction{v, p.define(&Function{}, line)}
	}
	s := &Local{Variables: p.variables(p.name())}
	if p.accept("=") {
		s.Values = p.expressions()
	}
	p.declare(s.Variables...)
	return s
}

// definition reads "function a.b:c() ... end" as the assignment that it is short for.
func (p *parser) definition(line int) Action {
	target, form := p.variable(), Plain
	for p.accept(".") {
		target = p.field(target)
	}
	if p.accept(":") {
		target, form = p.field(target), Method
	}
	return &Assign{[]Expr{target}, []Expr{p.define(&Function{Form: form}, line)}}
}

func (p *parser) conditional(line int) Action {
	s := &If{}
	for more := true; more; more = p.accept("elseif") {
		arm := Arm{Line: p.token.line}
		arm.Condition = p.expression()
		p.expect("then")
		arm.Body = p.block()
		s.Arms = Push(p, s.Arms, arm)
	}
	if p.accept("else") {
		s.Else = p.block()
	}
	p.close("end", "if", line)
	return s
}

func (p *parser) forLoop(line int) Action {
	first := p.name()
	if p.accept("=") {
		s := &NumericFor{Variable: &Variable{Name: first}, Start: p.expression(), Step: &Literal{Kind: Number, Number: 1}}
		p.expect(",")
		if s.Limit = p.expression(); p.accept(",") {
			s.Step = p.expression()
		}
		s.Body = p.loopBody("for", line, s.Variable)
		return s
	}
	if p.token.kind != "," && p.token.kind != "in" {
		p.fail("'=' or 'in' expected")
	}
	s := &GenericFor{Variables: p.variables(first)}
	p.expect("in")
	s.Values = p.expressions()
	s.Body = p.loopBody("for", line, s.Variables...)
	return s
}

// define reads a function from its parameters on. The keyword was on the given line.
func (p *parser) define(tree *Function, line int) *Function {
	tree.Offset, tree.Line = p.token.start, p.token.line
	if tree.Form == Method {
		tree.Params = []*Variable{{Name: "self"}}
	}
	p.expect("(")
	for more := p.token.kind != ")"; more; more = !tree.IsVararg && p.accept(",") {
		if tree.IsVararg = p.accept("..."); !tree.IsVararg {
			tree.Params = Push(p, tree.Params, &Variable{Name: p.name()})
		}
	}
	p.expect(")")
	p.function = &function{tree: tree, outer: p.function}
	p.openBlock()
	p.declare(tree.Params...)
	tree.Body = p.statements()
	p.close("end", "function", line)
	p.closeBlock()
	p.function = p.function.outer
	tree.Source, tree.LastLine = p.source[tree.Offset:p.previous.end], p.previous.line
	return tree
}
