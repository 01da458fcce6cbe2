package syntax

// Variable is a local variable or a parameter.
type Variable struct {
	Name string
	// Captured says that an inner function uses the variable.
	Captured bool
}

// Capture is where a closure gets one of its upvalues from.
type Capture struct {
	Name string
	// Local is a variable of the enclosing function. If it is nil, Index names
	// an upvalue of that function.
	Local *Variable
	Index int
}

// LiteralKind is the type of a [Literal].
type LiteralKind uint8

// The kinds of literal.
const (
	Nil LiteralKind = iota
	False
	True
	Number
	Wide // a whole number beyond 2^53, written with LL or ULL
	String
)

// Expr is one of the expression types below. Where one has a Line, that is the
// line that an error in it names.
type Expr interface{ expr() }

// The expressions.
type (
	// Literal is a constant.
	Literal struct {
		Kind      LiteralKind
		Number    float64
		Magnitude uint64
		Text      string
	}
	// Vararg is "...".
	Vararg struct{}
	// Upvalue is a variable of an enclosing function.
	Upvalue struct {
		Name  string
		Index int
	}
	// Global is a name that no scope declares.
	Global struct {
		Name string
		Line int
	}
	// Index is Object[Key], or Object.Key.
	Index struct {
		Object, Key Expr
		Line        int
	}
	// Call is Callee(Args), or Callee:Method(Args).
	Call struct {
		Callee Expr
		Method string
		Args   []Expr
		Line   int
	}
	// Unary applies "not", "-" or "#".
	Unary struct {
		Operator string
		X        Expr
		Line     int
	}
	// Binary applies any operator that has two operands.
	Binary struct {
		Operator string
		X, Y     Expr
		Line     int
	}
	// First is a call or "..." in parentheses, which gives just one value.
	First struct{ X Expr }
	// Table is a constructor.
	Table struct {
		Fields []Field
		Line   int
	}
	// Function is a function's definition, or a whole chunk.
	Function struct {
		Form     Form
		Params   []*Variable
		IsVararg bool
		Upvalues []Capture
		Body     []Stmt
		// Source is the text from the parenthesis before the parameters to "end".
		Source         string
		Offset         int
		Line, LastLine int
	}
)

// Field is an entry of a constructor. A positional one has no Key.
type Field struct{ Key, Value Expr }

func (*Variable) expr() {}
func (*Literal) expr()  {}
func (*Vararg) expr()   {}
func (*Upvalue) expr()  {}
func (*Global) expr()   {}
func (*Index) expr()    {}
func (*Call) expr()     {}
func (*Unary) expr()    {}
func (*Binary) expr()   {}
func (*First) expr()    {}
func (*Table) expr()    {}
func (*Function) expr() {}

// IsMultiple reports whether an expression can give any number of values.
func IsMultiple(e Expr) bool {
	switch e.(type) {
	case *Call, *Vararg:
		return true
	}
	return false
}

// Stmt is a statement, and the line on which it starts.
type Stmt struct {
	Action Action
	Line   int
}

// Action is one of the statement types below, or a [*Call].
type Action interface{ action() }

// The statements.
type (
	// Local declares variables.
	Local struct {
		Variables []*Variable
		Values    []Expr
	}
	// LocalFunction declares a variable that its own value can see.
	LocalFunction struct {
		Variable *Variable
		Function *Function
	}
	// Assign sets variables, upvalues, globals and indices.
	Assign struct{ Targets, Values []Expr }
	// Do is a block.
	Do struct{ Body []Stmt }
	// If runs the first arm whose condition holds, or Else.
	If struct {
		Arms []Arm
		Else []Stmt
	}
	// While tests before each pass.
	While struct {
		Condition Expr
		Body      []Stmt
	}
	// Repeat tests after each pass, within the body's scope.
	Repeat struct {
		Body      []Stmt
		Condition Expr
	}
	// NumericFor counts.
	NumericFor struct {
		Variable           *Variable
		Start, Limit, Step Expr
		Body               []Stmt
	}
	// GenericFor calls an iterator.
	GenericFor struct {
		Variables []*Variable
		Values    []Expr
		Body      []Stmt
	}
	// Return leaves the function.
	Return struct{ Values []Expr }
	// Break leaves the innermost loop.
	Break struct{}
	// Goto jumps.
	Goto struct{ Label *Label }
	// Label is where a Goto jumps to.
	Label struct{ Name string }
)

// Arm is an "if" or an "elseif".
type Arm struct {
	Condition Expr
	Body      []Stmt
	Line      int
}

func (*Call) action()          {}
func (*Local) action()         {}
func (*LocalFunction) action() {}
func (*Assign) action()        {}
func (*Do) action()            {}
func (*If) action()            {}
func (*While) action()         {}
func (*Repeat) action()        {}
func (*NumericFor) action()    {}
func (*GenericFor) action()    {}
func (*Return) action()        {}
func (*Break) action()         {}
func (*Goto) action()          {}
func (*Label) action()         {}
