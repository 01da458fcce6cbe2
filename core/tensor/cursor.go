package tensor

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
	walk   walker
	memory region
	at     int // the current element
	left   int // elements after it in its run
	unseen int // elements after that run
}

// Cursor returns a cursor that stands before the first element.
func (t *Tensor) Cursor() (Cursor, error) {
	var o operand
	if err := o.capture(t); err != nil {
		return Cursor{}, err
	}
	return Cursor{walk: o.walker(), memory: o.region, unseen: o.count()}, nil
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
func (c *Cursor) Get() Scalar { return load(c.memory.typ, c.memory.at(c.at)) }

// Set converts v to the element type and stores it as the current element.
func (c *Cursor) Set(v Scalar) { store(c.memory.typ, c.memory.at(c.at), v) }

// Position returns the index of the current element in what [Data] returns.
func (c *Cursor) Position() int { return c.at }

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

// here returns the position at which the walk stands.
func (w *walker) here() int { return w.start + w.column*w.stride }

// take passes over the rest of the current run, or limit elements if that is
// less, and returns the position of the first and how many there were.
func (w *walker) take(limit int) (at, n int) {
	at, n = w.here(), min(limit, w.length-w.column)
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
