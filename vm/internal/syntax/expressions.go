package syntax

import "github.com/wicklua/wick/vm/internal/number"

// unaryPriority lies between those of "*" and "^".
const unaryPriority = 8

// priorities returns how tightly a binary operator binds on each side, or 0 for another token.
func priorities(operator kind) (left, right int) {
	switch operator {
	case "or":
		return 1, 1
	case "and":
		return 2, 2
	case "==", "~=", "<", "<=", ">", ">=":
		return 3, 3
	case "..":
		return 5, 4
	case "+", "-":
		return 6, 6
	case "*", "/", "%":
		return 7, 7
	case "^":
		return 10, 9
	}
	return 0, 0
}

func (p *parser) expressions() []Expr {
	list := []Expr{p.expression()}
	for p.accept(",") {
		list = Push(p, list, p.expression())
	}
	return list
}

func (p *parser) expression() Expr { return p.operand(0) }

// operand reads an expression whose operators all bind more tightly than floor.
func (p *parser) operand(floor int) (e Expr) {
	p.descend()
	if operator := p.token.kind; p.accept("not") || p.accept("-") || p.accept("#") {
		e = p.prefix(operator, p.operand(unaryPriority))
	} else {
		e = p.simple()
	}
	for {
		operator := p.token.kind
		left, right := priorities(operator)
		if left <= floor {
			p.nesting--
			return e
		}
		p.advance()
		e = p.infix(operator, e, p.operand(right))
	}
}

// NumberIn returns the value of an expression that is a plain numeral.
func NumberIn(e Expr) (float64, bool) {
	if literal, ok := e.(*Literal); ok && literal.Kind == Number {
		return literal.Number, true
	}
	return 0, false
}

func (p *parser) prefix(operator kind, e Expr) Expr {
	if x, known := NumberIn(e); known && operator == "-" {
		return &Literal{Kind: Number, Number: -x}
	}
	return &Unary{string(operator), e, p.previous.line}
}

// infix folds arithmetic on two numerals.
func (p *parser) infix(operator kind, a, b Expr) Expr {
	x, xKnown := NumberIn(a)
	y, yKnown := NumberIn(b)
	if apply := number.Operator(string(operator)); xKnown && yKnown && apply != nil {
		return &Literal{Kind: Number, Number: apply(x, y)}
	}
	return &Binary{string(operator), a, b, p.previous.line}
}

func (p *parser) simple() Expr {
	switch line := p.token.line; {
	case p.accept(numeric) || p.accept(text):
		return new(p.previous.value)
	case p.accept("nil"):
		return &Literal{Kind: Nil}
	case p.accept("true"):
		return &Literal{Kind: True}
	case p.accept("false"):
		return &Literal{Kind: False}
	case p.token.kind == "..." && !p.function.tree.IsVararg:
		p.fail("cannot use '...' outside a vararg function")
	case p.accept("..."):
		return &Vararg{}
	case p.accept("{"):
		return p.table(line)
	case p.accept("function"):
		return p.define(&Function{}, line)
	}
	e, _ := p.suffixed()
	return e
}

func (p *parser) variable() Expr {
	name := p.name()
	if e := p.resolve(p.function, name); e != nil {
		return e
	}
	return &Global{name, p.previous.line}
}

// key reads a name that stands for a string.
func (p *parser) key() Expr { return &Literal{Kind: String, Text: p.name()} }

func (p *parser) field(object Expr) Expr {
	key := p.key()
	return &Index{object, key, p.previous.line}
}

// bracketed reads the rest of "[expression]".
func (p *parser) bracketed() Expr {
	e := p.expression()
	p.expect("]")
	return e
}

// suffixed reads a name or a parenthesis with its indices and calls. The result
// is bare unless it ends with that parenthesis.
func (p *parser) suffixed() (e Expr, bare bool) {
	switch line := p.token.line; {
	case p.token.kind == name:
		e, bare = p.variable(), true
	case p.accept("("):
		if e = p.expression(); IsMultiple(e) {
			e = &First{e}
		}
		p.close(")", "(", line)
	default:
		p.fail("unexpected symbol")
	}
	for ; ; bare = true {
		switch k := p.token.kind; {
		case p.accept("."):
			e = p.field(e)
		case p.accept("["):
			key := p.bracketed()
			e = &Index{e, key, p.previous.line}
		case p.accept(":"):
			e = p.arguments(&Call{Callee: e, Method: p.name()})
		case k == "(" || k == "{" || k == text:
			e = p.arguments(&Call{Callee: e})
		default:
			return e, bare
		}
	}
}

func (p *parser) arguments(call *Call) Expr {
	switch call.Line = p.token.line; {
	case p.token.kind == "{" || p.token.kind == text:
		call.Args = []Expr{p.simple()}
	case p.accept("("):
		if p.token.kind != ")" {
			call.Args = p.expressions()
		}
		p.close(")", "(", call.Line)
	default:
		p.fail("function arguments expected")
	}
	return call
}

// table reads what follows the opening brace.
func (p *parser) table(line int) Expr {
	t := &Table{Line: line}
	for p.token.kind != "}" {
		var field Field
		if p.accept("[") {
			field.Key = p.bracketed()
			p.expect("=")
		} else if p.token.kind == name && p.lookAhead() == "=" {
			field.Key = p.key()
			p.advance()
		}
		field.Value = p.expression()
		if t.Fields = Push(p, t.Fields, field); !p.accept(",") && !p.accept(";") {
			break
		}
	}
	p.close("}", "{", line)
	return t
}
