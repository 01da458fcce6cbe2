package tensor

import "unsafe"

// Cursor visits a tensor's elements in row-major order, whatever its layout:
//
//	c, err := t.Cursor()
//	for c.Next() {
//		c.Set(tensor.Number(2 * c.Get().Float()))
//	}
//
// It keeps the shape and the memory that the tensor had at the start, so the
// loop's body may do anything to the tensor. One goroutine uses it at a time.
type Cursor struct {
	walk    walker
	memory  region
	at      int // the current element
	left    int // elements after it in its run
	unseen  int // elements after that run
	storage *Storage
}

// Cursor returns a cursor that stands before the first element.
func (t *Tensor) Cursor() (Cursor, error) {
	view := *t
	memory, err := view.region()
	return Cursor{walk: view.walker(), memory: memory, unseen: view.count(), storage: view.storage}, err
}

// Next moves to the next element, and reports whether there is one.
func (c *Cursor) Next() bool {
	if c.left > 0 {
		c.left--
		c.at += c.walk.stride
		return true
	}
	return c.nextRun()
}

func (c *Cursor) nextRun() bool {
	if c.unseen == 0 {
		return false
	}
	at, n := c.walk.take(c.unseen)
	c.at, c.left, c.unseen = at, n-1, c.unseen-n
	return true
}

// Get returns the current element.
func (c *Cursor) Get() Scalar { return load(c.memory.typ, c.memory.at(c.at, 1)) }

// Set converts v to the element type and stores it as the current element.
func (c *Cursor) Set(v Scalar) { store(c.memory.typ, c.memory.at(c.at, 1), v) }

// Position returns the index of the current element in what [Data] returns.
func (c *Cursor) Position() int { return c.at }

// region is a tensor's memory from its first element to its last, as it was
// when an operation began.
type region struct {
	first unsafe.Pointer
	len   int
	typ   Type
}

func (t *Tensor) region() (region, error) {
	storage, offset, span := t.storage, t.offset, t.span()
	if span == 0 {
		return region{typ: t.typ}, nil
	}
	data, n := storage.memory()
	if span < 0 || span > n-offset {
		return region{}, t.extentError()
	}
	return region{unsafe.Add(data, offset*t.typ.Size()), span, t.typ}, nil
}

// at returns the address of the n elements from i on. Like a slice expression
// it panics if they are not there, which takes a race on one Tensor's shape.
func (r region) at(i, n int) unsafe.Pointer {
	if i < 0 || n < 1 || n > r.len-i {
		panic("tensor: resized while in use")
	}
	return unsafe.Add(r.first, i*r.typ.Size())
}

// walker cuts the row-major order of a layout into runs of evenly spaced elements.
type walker struct {
	layout
	length, stride int // of a whole run
	run, column    int // where the walk stands
	start          int // the position of that run
	untilCarry     int // runs that follow it at the stride of the next dimension
}

func (l *layout) walker() walker {
	w := walker{layout: l.merged()}
	w.length, w.stride = w.sizes()[w.dim-1], w.strides()[w.dim-1]
	if w.dim > 1 {
		w.untilCarry = w.sizes()[w.dim-2] - 1
	}
	return w
}

// seek moves to element i.
func (w *walker) seek(i int) {
	w.run, w.column = i/w.length, i%w.length
	w.start = w.position(i - w.column)
	if w.dim > 1 {
		rows := w.sizes()[w.dim-2]
		w.untilCarry = rows - 1 - w.run%rows
	}
}

// take passes over the rest of the current run, or limit elements if that is
// less, and returns the position of the first and how many there were.
func (w *walker) take(limit int) (at, n int) {
	at, n = w.start+w.column*w.stride, min(limit, w.length-w.column)
	w.column += n
	switch {
	case w.column < w.length:
	case w.untilCarry > 0:
		w.run, w.column, w.untilCarry = w.run+1, 0, w.untilCarry-1
		w.start += w.strides()[w.dim-2]
	default:
		w.seek((w.run + 1) * w.length)
	}
	return at, n
}
