package tensor

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

// This file, tile.go and ordered.go run a kernel, which knows only contiguous runs, over
// tensors of any layout. There are three ways, tried in turn:
//
//   - Small contiguous operands are one call.
//   - An output that overlaps itself or an input goes in row-major order: see ordered.go.
//   - Anything else is brought to one shape, whose dimensions are sorted and
//     merged, and is cut into tiles that the cores share.

// maxOperands counts the output and up to three inputs.
const maxOperands = 4

// addresses is where one run of each operand starts, the output's first.
type addresses [maxOperands]unsafe.Pointer

// step is what to do with a run of each operand.
type step struct {
	loop     loops.Loop // nil for a copy
	a, b     loops.Value
	to, from Type
}

func (s *step) run(p *addresses, n int) error {
	if s.loop == nil {
		loops.Convert(s.to.raw(), p[0], s.from.raw(), p[1], n)
	} else if !s.loop(p[0], p[1], p[2], p[3], n, s.a, s.b) {
		return ErrDivide
	}
	return nil
}

// drive runs s over tensors, the first of which is the output.
func (s *step) drive(env *work.Env, tensors ...*Tensor) error {
	var p addresses
	n := s.oneRun(&p, tensors)
	if n == 0 {
		return s.driveAny(env, tensors)
	}
	err := s.run(&p, n)
	runtime.KeepAlive(tensors)
	return err
}

// oneRun fills p and returns the length, if one call of the kernel will do.
func (s *step) oneRun(p *addresses, tensors []*Tensor) int {
	out, n := tensors[0].run()
	if n == 0 {
		return 0
	}
	p[0] = out
	written, overlap := region{first: out, len: n, typ: s.to}, false
	for i, t := range tensors[1:] {
		in, length := t.run()
		if length != n {
			return 0
		}
		p[i+1] = in
		overlap = overlap || in != out && written.intersects(&region{first: in, len: n, typ: s.from})
	}
	if overlap && s.isMove() || !overlap && n <= grain {
		return n
	}
	return 0
}

// isMove reports whether s copies without converting.
func (s *step) isMove() bool { return s.loop == nil && s.to == s.from }

// job is an element-wise operation under way.
type job struct {
	step
	all      [maxOperands]operand
	operands int
	tiling
}

func (s *step) driveAny(env *work.Env, tensors []*Tensor) error {
	j := job{step: *s, operands: len(tensors)}
	out := &j.all[0]
	for i, t := range tensors {
		if err := j.all[i].capture(t); err != nil {
			return err
		}
		if j.all[i].count() != out.count() {
			return countError(&out.layout, &j.all[i].layout)
		}
	}
	if out.dim == 0 {
		return nil
	}
	defer runtime.KeepAlive(tensors)

	ordered := out.selfOverlaps()
	for i := 1; i < j.operands; i++ {
		ordered = ordered || out.conflicts(&j.all[i])
	}
	if ordered {
		return j.runOrdered(env)
	}
	if err := j.align(env, tensors); err != nil {
		return err
	}
	j.simplify()
	j.chooseTiles()
	if out.count() <= grain {
		return j.runTiles(0, j.tiles)
	}
	shared := j // only a large operation pays for a job on the heap
	return inParallel(env, j.tiles, j.tileRows*j.tileCols, shared.runTiles)
}

// align gives every operand the sizes of the first that is not contiguous. A
// contiguous one can take any sizes; in the rare case of another, its copy does.
func (j *job) align(env *work.Env, tensors []*Tensor) error {
	operands := j.all[:j.operands]
	model := 0
	for model < len(operands)-1 && operands[model].contiguous() {
		model++
	}
	sizes := operands[model].sizes()
	for i := range operands {
		o := &operands[i]
		if slices.Equal(o.sizes(), sizes) {
			continue
		}
		if !o.contiguous() {
			clone, err := Clone(env, tensors[i])
			if err != nil {
				return err
			}
			if err := o.capture(clone); err != nil {
				return err
			}
		}
		if extent, _ := o.define(0, sizes, nil); extent != o.len {
			return countError(&o.layout, &tensors[i].layout)
		}
	}
	return nil
}

// simplify orders the dimensions as the output lies in memory, and merges those
// that every operand allows. It leaves two at least.
func (j *job) simplify() {
	operands := j.all[:j.operands]
	for i := range operands {
		operands[i].unshare()
	}
	sizes, strides := operands[0].sizes(), operands[0].strides()
	for i := 1; i < len(sizes); i++ {
		for d := i; d > 0 && strides[d-1] < strides[d]; d-- {
			j.swap(d-1, d)
		}
	}

	var merged [maxOperands]layout
	for d, size := range sizes {
		if size == 1 {
			continue
		}
		last := merged[0].dim - 1
		joins := last >= 0
		for i := range operands {
			joins = joins && merged[i].strides()[last] == size*operands[i].strides()[d]
		}
		for i := range operands {
			if m, stride := &merged[i], operands[i].strides()[d]; joins {
				m.sizes()[last] *= size
				m.strides()[last] = stride
			} else {
				m.push(size, stride)
			}
		}
	}
	for i := range operands {
		m := &merged[i]
		for m.dim < 2 {
			m.push(1, 1)
			m.swap(0, m.dim-1)
		}
		operands[i].layout = *m
	}
}

func (j *job) swap(a, b int) {
	for i := range j.operands {
		j.all[i].swap(a, b)
	}
}
