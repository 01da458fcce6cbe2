package compile

import (
	"github.com/yuin/gopher-lua/ast"

	"github.com/wicklua/wick/vm/internal/bytecode"
	"github.com/wicklua/wick/vm/internal/number"
)

// numeral is a number whose value is known. The rewriter finds it a spelling.
type numeral struct {
	ast.ConstExprBase
	value float64
}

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

func (p *parser) expressions() []ast.Expr {
	list := []ast.Expr{p.expression()}
	for p.accept(",") {
		list = append(list, p.expression())
	}
	return list
}

func (p *parser) expression() ast.Expr { return p.operand(0) }

// operand reads an expression whose operators all bind more tightly than floor.
func (p *parser) operand(floor int) (e ast.Expr) {
	p.descend()
	if operator := p.token.kind; p.accept("not") || p.accept("-") || p.accept("#") {
		e = p.here(prefix(operator, p.operand(unaryPriority)))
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
		e = p.here(infix(operator, e, p.operand(right)))
	}
}

// here places an expression at the last token that was passed.
func (p *parser) here(e ast.Expr) ast.Expr { return span(e, p.previous, 0) }

func prefix(operator kind, e ast.Expr) ast.Expr {
	switch n, known := e.(*numeral); {
	case operator == "not":
		return &ast.UnaryNotOpExpr{Expr: e}
	case operator == "#":
		return &ast.UnaryLenOpExpr{Expr: e}
	case known:
		return &numeral{value: -n.value}
	}
	return &ast.UnaryMinusOpExpr{Expr: e}
}

func infix(operator kind, a, b ast.Expr) ast.Expr {
	switch operator {
	case "and", "or":
		return &ast.LogicalOpExpr{Operator: string(operator), Lhs: a, Rhs: b}
	case "==", "~=", "<", "<=", ">", ">=":
		return &ast.RelationalOpExpr{Operator: string(operator), Lhs: a, Rhs: b}
	case "..":
		return &ast.StringConcatOpExpr{Lhs: a, Rhs: b}
	}
	x, xKnown := a.(*numeral)
	y, yKnown := b.(*numeral)
	if xKnown && yKnown {
		return &numeral{value: fold(operator, x.value, y.value)}
	}
	return &ast.ArithmeticOpExpr{Operator: string(operator), Lhs: a, Rhs: b}
}

func fold(operator kind, x, y float64) float64 {
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	case "%":
		return number.Mod(x, y)
	}
	return number.Pow(x, y)
}

func (p *parser) simple() ast.Expr {
	var e ast.Expr
	switch start := p.token.start; p.token.kind {
	case numeric:
		e = &numeral{value: p.token.number}
	case text:
		e = &ast.StringExpr{Value: p.token.text}
	case "nil":
		e = &ast.NilExpr{}
	case "true":
		e = &ast.TrueExpr{}
	case "false":
		e = &ast.FalseExpr{}
	case "...":
		e = &ast.Comma3Expr{}
	case "{":
		return p.table()
	case "function":
		p.advance()
		return p.function(bytecode.Plain, start)
	default:
		e, _ = p.suffixed()
		return e
	}
	p.advance()
	return p.here(e)
}

func (p *parser) variable() *ast.IdentExpr {
	e := &ast.IdentExpr{Value: p.name()}
	return span(e, p.previous, 0)
}

// key reads a name that stands for a string.
func (p *parser) key() ast.Expr { return p.here(&ast.StringExpr{Value: p.name()}) }

func (p *parser) field(object ast.Expr) ast.Expr {
	return p.here(&ast.AttrGetExpr{Object: object, Key: p.key()})
}

// bracketed reads the rest of "[expression]".
func (p *parser) bracketed() ast.Expr {
	e := p.expression()
	p.expect("]")
	return e
}

// suffixed reads a name or a parenthesis with its indices and calls. The result
// is bare unless it ends with that parenthesis.
func (p *parser) suffixed() (e ast.Expr, bare bool) {
	switch start := p.token.start; {
	case p.token.kind == name:
		e, bare = p.variable(), true
	case p.accept("("):
		e = single(p.expression())
		p.close(")", "(", start)
	default:
		p.fail("unexpected symbol")
	}
	for ; ; bare = true {
		switch k := p.token.kind; {
		case p.accept("."):
			e = p.field(e)
		case p.accept("["):
			e = p.here(&ast.AttrGetExpr{Object: e, Key: p.bracketed()})
		case p.accept(":"):
			e = p.arguments(&ast.FuncCallExpr{Receiver: e, Method: p.name()})
		case k == "(" || k == "{" || k == text:
			e = p.arguments(&ast.FuncCallExpr{Func: e})
		default:
			return e, bare
		}
	}
}

func (p *parser) arguments(call *ast.FuncCallExpr) ast.Expr {
	start := p.token.start
	switch {
	case p.token.kind == "{" || p.token.kind == text:
		call.Args = []ast.Expr{p.simple()}
	case p.accept("("):
		if p.token.kind != ")" {
			call.Args = p.expressions()
		}
		p.close(")", "(", start)
	default:
		p.fail("function arguments expected")
	}
	return span(call, start, 0)
}

func (p *parser) table() ast.Expr {
	start := p.token.start
	t := span(&ast.TableExpr{}, start, 0)
	p.advance()
	for p.token.kind != "}" {
		field := &ast.Field{}
		if p.accept("[") {
			field.Key = p.bracketed()
			p.expect("=")
		} else if p.token.kind == name && p.lookAhead() == "=" {
			field.Key = p.key()
			p.advance()
		}
		field.Value = p.expression()
		if t.Fields = append(t.Fields, field); !p.accept(",") && !p.accept(";") {
			break
		}
	}
	p.close("}", "{", start)
	return t
}

// multiple reports whether an expression can give any number of values.
func multiple(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// single makes an expression give one value, as parentheses do.
func single(e ast.Expr) ast.Expr { return adjust(e, true) }

func adjust(e ast.Expr, toOne bool) ast.Expr {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = toOne
	case *ast.Comma3Expr:
		e.AdjustRet = toOne
	}
	return e
}
