package luajit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// function is the translation of one prototype.
type function struct {
	*translation
	*prototype
	upvalues []string // the expression for each
	level    int      // how many functions are around this one
	captured [256]bool

	pc       int    // the instruction being translated
	steps    []step // by the position of their first instruction
	labelled []bool
	pending  []int // positions that can be reached, and are yet to be translated

	rebuilt  map[int]*constructor // by the position of each instruction that has a part in one
	keyLists []string             // the variables that those need
}

// A step is the statements for an instruction, or for a few that belong together.
type step struct {
	reached        bool
	text           string
	line, lastLine int
	next           int // the position that follows, or nowhere

	// The text of a step that makes a closure goes on with the child, and "end".
	child         *prototype
	childUpvalues []string
}

const nowhere = -1

// function writes the expression for p.
func (t *translation) function(p *prototype, upvalues []string, level int) {
	f := &function{
		translation: t, prototype: p, upvalues: upvalues, level: level,
		steps: make([]step, len(p.code)), labelled: make([]bool, len(p.code)),
	}
	f.findCaptures()
	f.findConstructors()
	for f.reach(0); len(f.pending) > 0 && f.err == nil; {
		start := f.pending[len(f.pending)-1]
		f.pc, f.pending = start, f.pending[:len(f.pending)-1]
		s := f.step()
		if f.spend(len(s.text)); s.next != nowhere {
			f.reach(s.next)
		}
		f.steps[start] = s
	}
	if f.err == nil {
		f.writeHead()
		f.writeSteps()
	}
}

func (f *function) fail(format string, args ...any) {
	if f.err == nil {
		f.err = damaged(f.offset+4*f.pc, format, args...)
	}
}

// reach notes that the instruction at pc can run.
func (f *function) reach(pc int) bool {
	if pc < 0 || pc >= len(f.code) {
		f.fail("the code leads out of its function")
		return false
	}
	if !f.steps[pc].reached {
		f.steps[pc].reached, f.pending = true, append(f.pending, pc)
	}
	return true
}

// jump returns the statement that goes to pc.
func (f *function) jump(pc int) string {
	if f.reach(pc) {
		f.labelled[pc] = true
	}
	return "goto L" + strconv.Itoa(pc)
}

func (f *function) findCaptures() {
	for _, o := range f.objects {
		if o.child == nil {
			continue
		}
		for _, capture := range o.child.captures {
			if r := capture & captureMask; capture&inRegister != 0 && r < f.registers {
				f.captured[r] = true
			}
		}
	}
}

func (f *function) writeHead() {
	var params, locals []string
	for r := range f.registers {
		if r < f.params {
			params = append(params, f.name("r", r))
		} else {
			locals = append(locals, f.name("r", r))
		}
	}
	if f.variadic {
		params = append(params, "...")
	}
	start := f.text.Len()
	f.write("function(", list(params), ") ")
	if f.level == 0 && len(f.upvalues) > 0 {
		f.write("if false then return ", list(f.upvalues), " end; ")
	}
	if locals = append(locals, f.keyLists...); len(locals) > 0 {
		f.write("local ", list(locals), "; ")
	}
	for r := range f.registers {
		if name := f.name("r", r); f.captured[r] {
			f.write(name, " = {", name, "}; ")
		}
	}
	f.spend(f.text.Len() - start)
}

// writeSteps writes the steps in the order of their lines.
func (f *function) writeSteps() {
	var order []int
	for pc, s := range f.steps {
		if s.reached {
			order = append(order, pc)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(f.steps[a].line, f.steps[b].line), cmp.Compare(f.steps[a].lastLine, f.steps[b].lastLine))
	})
	links := make([]string, len(order))
	for i, pc := range order {
		if next := f.steps[pc].next; next != nowhere && (i+1 == len(order) || order[i+1] != next) {
			links[i] = f.jump(next) + "; "
		}
	}
	if order[0] != 0 {
		f.write(f.jump(0), "; ")
	}
	for i, pc := range order {
		s := f.steps[pc]
		if f.advance(s.line); f.labelled[pc] {
			f.write("::L", strconv.Itoa(pc), ":: ")
		}
		if f.write(s.text); s.child != nil {
			f.function(s.child, s.childUpvalues, f.level+1)
			f.write(" end")
		}
		if s.text != "" {
			f.write("; ")
		}
		f.write(links[i])
	}
	f.advance(f.lastLine)
	f.write("end")
}

// closure is FNEW. The cells are copied to locals of a block of their own,
// since the registers may take other cells later.
func (f *function) closure(in instruction, s *step) {
	child := f.object(in.d, childObject).child
	if child == nil || child.translated {
		f.fail("an inner function is made in two places")
		return
	}
	child.translated = true
	var text strings.Builder
	text.WriteString("do ")
	for _, capture := range child.captures {
		n := capture & captureMask
		if capture&inRegister == 0 {
			s.childUpvalues = append(s.childUpvalues, f.upvalue(n))
			continue
		}
		f.register(n)
		cell := f.name("cell"+strconv.Itoa(f.level)+"_", n)
		text.WriteString("local " + cell + " = " + f.name("r", n) + "; ")
		s.childUpvalues = append(s.childUpvalues, cell+"[1]")
	}
	s.text, s.child, s.line, s.lastLine = text.String()+f.register(in.a)+" = ", child, child.firstLine, child.lastLine
}

// closeFrom is UCLO: closures keep the cells that they have, and the registers go on in new ones.
func (f *function) closeFrom(first int) string {
	var statements []string
	for r := first; r < f.registers; r++ {
		if f.captured[r] {
			statements = append(statements, f.name("r", r)+" = {"+f.register(r)+"}")
		}
	}
	return strings.Join(statements, "; ")
}
