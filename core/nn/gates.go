package nn

import (
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// GateInputs is what the gates of one recurrent step are computed from: the
// products of the weights with the input and with the last hidden state, as
// batch x (gates·units), and a bias for each of those, which may be nil.
type GateInputs struct {
	Input, Hidden         *tensor.Tensor
	InputBias, HiddenBias *tensor.Tensor
}

// LSTMForward writes the next hidden state and cell, from the last cell. The
// gates are in the order input, forget, candidate, output. Their values replace
// in.Input, for [LSTMBackward].
func LSTMForward(env *work.Env, hidden, cell *tensor.Tensor, in GateInputs, lastCell *tensor.Tensor) error {
	return byType(lastCell, lstm[float32], lstm[float64])(env, hidden, cell, in, lastCell)
}

// LSTMBackward writes the gradients with respect to the sums that went into the
// gates, and to the last cell.
func LSTMBackward(env *work.Env, gradGates, gradLastCell, gates, lastCell, cell, gradHidden, gradCell *tensor.Tensor) error {
	return byType(lastCell, lstmBack[float32], lstmBack[float64])(env, gradGates, gradLastCell, gates, lastCell, cell, gradHidden, gradCell)
}

// GRUForward writes the next hidden state, from the last one. The gates are in
// the order reset, update, candidate, and the reset gate scales the candidate's
// product with the hidden state. It writes to saved what [GRUBackward] needs.
func GRUForward(env *work.Env, hidden, saved *tensor.Tensor, in GateInputs, last *tensor.Tensor) error {
	return byType(last, gru[float32], gru[float64])(env, hidden, saved, in, last)
}

// GRUBackward writes the gradients with respect to the two products, and to the
// last hidden state as the update gate passes it on.
func GRUBackward(env *work.Env, gradOfInput, gradOfHidden, gradLast, saved, gradHidden *tensor.Tensor) error {
	return byType(saved, gruBack[float32], gruBack[float64])(env, gradOfInput, gradOfHidden, gradLast, saved, gradHidden)
}

// readState returns the elements of a state, its number of rows, and their length.
func readState[E float](o *operands[E], name string, t *tensor.Tensor) (data []E, count, units int) {
	if data = o.read(name, t); o.err != nil {
		return nil, 0, 0
	}
	units = t.Size(t.Dim() - 1)
	return data, len(data) / units, units
}

// biased sets dst to x plus the bias, if there is one.
func biased[E float](dst, x, bias []E) {
	if copy(dst, x); bias != nil {
		kernel.Axpy(dst, 1, bias)
	}
}

func lstm[E float](env *work.Env, hidden, cell *tensor.Tensor, in GateInputs, lastCell *tensor.Tensor) error {
	o := &operands[E]{env: env}
	before, count, n := readState(o, "the cell", lastCell)
	gates, recurrent := o.update("input", in.Input, 4*len(before)), o.readN("hidden", in.Hidden, 4*len(before))
	b1, b2 := o.readOptional("the first bias", in.InputBias, 4*n), o.readOptional("the second bias", in.HiddenBias, 4*n)
	h, c := o.writeLike("output", hidden, lastCell), o.writeLike("the next cell", cell, lastCell)
	o.each(count, 16*n, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			g, next, out := part(gates, row, 4*n), part(c, row, n), part(h, row, n)
			kernel.Axpy(g, 1, part(recurrent, row, 4*n))
			biased(g, g, b1)
			biased(g, g, b2)
			for i, f := range [...]Transfer{Sigmoid, Sigmoid, Tanh, Sigmoid} {
				transfer(f, part(g, i, n), part(g, i, n), 0, 0)
			}
			for j, last := range part(before, row, n) {
				next[j] = g[n+j]*last + g[j]*g[2*n+j]
			}
			transfer(Tanh, out, next, 0, 0)
			kernel.Apply(kernel.OpMul, out, out, part(g, 3, n), nil, 0, 0)
		}
	})
	return o.finish()
}

func lstmBack[E float](env *work.Env, gradGates, gradLastCell, gates, lastCell, cell, gradHidden, gradCell *tensor.Tensor) error {
	o := &operands[E]{env: env}
	before, count, n := readState(o, "the cell", lastCell)
	all, c := o.readN("the gates", gates, 4*len(before)), o.readN("the next cell", cell, len(before))
	dh, dc := o.readN("gradOutput", gradHidden, len(before)), o.readN("the gradient of the next cell", gradCell, len(before))
	dAll, dBefore := o.writeLike("the gradient of the gates", gradGates, gates), o.writeLike("the gradient of the cell", gradLastCell, lastCell)
	o.each(count, 16*n, func(lo, hi int) {
		squashed := make([]E, n)
		for row := lo; row < hi; row++ {
			g, dg := part(all, row, 4*n), part(dAll, row, 4*n)
			transfer(Tanh, squashed, part(c, row, n), 0, 0)
			for j, s := range squashed {
				at, enter, keep, candidate, show := row*n+j, g[j], g[n+j], g[2*n+j], g[3*n+j]
				total := dc[at] + dh[at]*show*(1-s*s)
				dg[j], dg[n+j] = total*candidate*enter*(1-enter), total*before[at]*keep*(1-keep)
				dg[2*n+j], dg[3*n+j] = total*enter*(1-candidate*candidate), dh[at]*s*show*(1-show)
				dBefore[at] = total * keep
			}
		}
	})
	return o.finish()
}

// A row that GRUForward saves holds the three gates, the last state, and the
// candidate's product with that state.
const gruSaved = 5

func gru[E float](env *work.Env, hidden, saved *tensor.Tensor, in GateInputs, last *tensor.Tensor) error {
	o := &operands[E]{env: env}
	before, count, n := readState(o, "the state", last)
	direct, recurrent := o.readN("input", in.Input, 3*len(before)), o.readN("hidden", in.Hidden, 3*len(before))
	b1, b2 := o.readOptional("the first bias", in.InputBias, 3*n), o.readOptional("the second bias", in.HiddenBias, 3*n)
	h, kept := o.writeLike("output", hidden, last), o.write("storage", saved, count, gruSaved*n)
	o.each(count, 16*n, func(lo, hi int) {
		product := make([]E, 3*n)
		for row := lo; row < hi; row++ {
			s := part(kept, row, gruSaved*n)
			biased(s[:3*n], part(direct, row, 3*n), b1)
			biased(product, part(recurrent, row, 3*n), b2)
			kernel.Axpy(s[:2*n], 1, product[:2*n])
			transfer(Sigmoid, s[:2*n], s[:2*n], 0, 0)
			copy(part(s, 3, n), part(before, row, n))
			copy(part(s, 4, n), product[2*n:])
			candidate := part(s, 2, n)
			kernel.Apply(kernel.OpAddMul, candidate, candidate, s[:n], product[2*n:], 1, 0)
			transfer(Tanh, candidate, candidate, 0, 0)
			for j, v := range candidate {
				h[row*n+j] = v + s[n+j]*(s[3*n+j]-v)
			}
		}
	})
	return o.finish()
}

func gruBack[E float](env *work.Env, gradOfInput, gradOfHidden, gradLast, saved, gradHidden *tensor.Tensor) error {
	o := &operands[E]{env: env}
	dh, count, n := readState(o, "gradOutput", gradHidden)
	kept := o.readN("storage", saved, gruSaved*len(dh))
	direct, recurrent := o.write("the gradient of the input", gradOfInput, count, 3*n), o.write("the gradient of hidden", gradOfHidden, count, 3*n)
	dBefore := o.writeLike("the gradient of the state", gradLast, gradHidden)
	o.each(count, 16*n, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			s, d, r := part(kept, row, gruSaved*n), part(direct, row, 3*n), part(recurrent, row, 3*n)
			for j, g := range part(dh, row, n) {
				reset, update, candidate := s[j], s[n+j], s[2*n+j]
				d[2*n+j] = g * (1 - update) * (1 - candidate*candidate)
				d[j], d[n+j] = d[2*n+j]*s[4*n+j]*reset*(1-reset), g*(s[3*n+j]-candidate)*update*(1-update)
				r[j], r[n+j], r[2*n+j] = d[j], d[n+j], d[2*n+j]*reset
				dBefore[row*n+j] = g * update
			}
		}
	})
	return o.finish()
}
