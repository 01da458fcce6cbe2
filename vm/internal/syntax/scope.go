package syntax

import "slices"

// MaxLocals is how many variables a function can have in scope at once.
const MaxLocals = 3900

// function is the scope of a function that is being parsed.
type function struct {
	tree   *Function
	outer  *function
	locals []*Variable // in scope, oldest first
	block  *block
	loops  int // that enclose the current statement
}

// block is a scope inside a function.
type block struct {
	outer  *block
	locals int // in scope where it began
	labels map[string]*Label
	// pending are the gotos, of this block and those that have ended inside it,
	// whose label has not been seen.
	pending map[string][]jump
}

type jump struct {
	statement *Goto
	line      int
	locals    int // in scope at the goto, and still so
}

func (p *parser) declare(variables ...*Variable) {
	if p.function.locals = append(p.function.locals, variables...); len(p.function.locals) > MaxLocals {
		panic(p.errorAt(p.previous.line, "function has more than %d local variables", MaxLocals))
	}
}

// resolve returns the variable or upvalue of f that has a name, or nil.
func (p *parser) resolve(f *function, name string) Expr {
	if f == nil {
		return nil
	}
	for _, v := range slices.Backward(f.locals) {
		if v.Name == name {
			return v
		}
	}
	// The enclosing scopes stand still while f is parsed, so a name means one thing.
	upvalues := f.tree.Upvalues
	if i := slices.IndexFunc(upvalues, func(c Capture) bool { return c.Name == name }); i >= 0 {
		return &Upvalue{name, i}
	}
	capture := Capture{Name: name}
	switch outer := p.resolve(f.outer, name).(type) {
	case *Variable:
		capture.Local, outer.Captured = outer, true
	case *Upvalue:
		capture.Index = outer.Index
	default:
		return nil
	}
	if len(upvalues) >= maxUpvalues {
		panic(p.errorAt(p.previous.line, "function has more than %d upvalues", maxUpvalues))
	}
	f.tree.Upvalues = append(upvalues, capture)
	return &Upvalue{name, len(upvalues)}
}

func (p *parser) openBlock() {
	p.descend()
	f := p.function
	f.block = &block{outer: f.block, locals: len(f.locals)}
}

// closeBlock ends a scope, and hands its pending gotos to the one around it.
func (p *parser) closeBlock() {
	p.nesting--
	f, ended := p.function, p.function.block
	f.block, f.locals = ended.outer, f.locals[:ended.locals]
	var undefined *Error
	for name, jumps := range ended.pending {
		for _, j := range jumps {
			if j.locals = ended.locals; f.block != nil {
				p.jump(name, j)
			} else if undefined == nil || j.line < undefined.Line {
				undefined = p.errorAt(j.line, "undefined label '%s'", name)
			}
		}
	}
	if undefined != nil {
		panic(undefined)
	}
}

// jump joins a goto to an earlier label of the current block, or has it wait for a later one.
func (p *parser) jump(name string, j jump) {
	b := p.function.block
	if j.statement.Label = b.labels[name]; j.statement.Label != nil {
		return
	}
	if b.pending == nil {
		b.pending = map[string][]jump{}
	}
	b.pending[name] = Push(p, b.pending[name], j)
}

// place adds a label to the current block. One that ends its block lies outside
// the scope of the block's variables.
func (p *parser) place(label *Label, line int, last bool) {
	f, b := p.function, p.function.block
	if b.labels[label.Name] != nil {
		panic(p.errorAt(line, "duplicate label '%s'", label.Name))
	}
	if b.labels == nil {
		b.labels = map[string]*Label{}
	}
	b.labels[label.Name] = label
	for _, j := range b.pending[label.Name] {
		if j.locals < len(f.locals) && !last {
			panic(p.errorAt(j.line, "<goto %s> jumps into the scope of local '%s'", label.Name, f.locals[j.locals].Name))
		}
		j.statement.Label = label
	}
	delete(b.pending, label.Name)
}
