package nn

import "github.com/wicklua/wick/core/kernel"

// unfolding relates an image to the matrix of its patches, which turns a
// convolution into a matrix product. The matrix has a row for each tap of the
// kernel (plane, y, x) and a column for each position of the kernel.
//
// The whole matrix is as many times larger than the image as the kernel has
// taps, so it is only ever built for a band of the kernel's rows of positions.
type unfolding struct {
	image      images // planes counts those of one group
	h, w       Window
	rows, cols int // positions of the kernel
}

// A band has at least bandColumns columns, which pay for the packing of the
// weights that each product repeats, and beyond those is kept to bandLen
// elements, which stay in cache.
const (
	bandColumns = 512
	bandLen     = 1 << 17
)

func (u *unfolding) taps() int { return u.image.planes * u.h.Size * u.w.Size }

// bands returns the number of bands in an image, and the rows in each.
func (u *unfolding) bands() (count, rows int) {
	columns := max(bandColumns, bandLen/u.taps())
	count = max(min(u.rows*u.cols/columns, u.rows), 1)
	rows = (u.rows + count - 1) / count
	return (u.rows + rows - 1) / rows, rows
}

// isIdentity reports whether the image is its own matrix of patches.
func (u *unfolding) isIdentity() bool {
	point := func(w Window) bool { return w.Size == 1 && w.Stride == 1 && w.Pad == 0 }
	return point(u.h) && point(u.w)
}

// tapRun is the part of one row of the matrix that falls inside the image.
type tapRun struct {
	first  int // offset in the image of the element at (y0, x0)
	y0, y1 int // rows of positions, counted from the band's first
	x0, x1 int // columns of positions
}

// run locates a tap's row of the matrix, for the band of n rows from top.
func (u *unfolding) run(tap, top, n int) tapRun {
	plane, ky, kx := tap/(u.h.Size*u.w.Size), tap/u.w.Size%u.h.Size, tap%u.w.Size
	y := top*u.h.Stride + ky*u.h.Dilation - u.h.Pad
	x := kx*u.w.Dilation - u.w.Pad
	var r tapRun
	r.y0, r.y1 = within(y, u.h.Stride, n, u.image.h)
	r.x0, r.x1 = within(x, u.w.Stride, u.cols, u.image.w)
	if r.x0 == r.x1 {
		r.y1 = r.y0
	}
	r.first = (plane*u.image.h+y+r.y0*u.h.Stride)*u.image.w + x + r.x0*u.w.Stride
	return r
}

// unfold writes the matrix of the band of n rows from top.
func unfold[E float](u *unfolding, matrix, image []E, top, n int) {
	for tap := range u.taps() {
		row, r := part(matrix, tap, n*u.cols), u.run(tap, top, n)
		clear(row[:r.y0*u.cols])
		clear(row[r.y1*u.cols:])
		from := r.first
		for y := r.y0; y < r.y1; y++ {
			line := part(row, y, u.cols)
			for x := range r.x0 {
				line[x] = 0
			}
			gatherEvery(line[r.x0:r.x1], image[from:], u.w.Stride)
			for x := r.x1; x < len(line); x++ {
				line[x] = 0
			}
			from += u.h.Stride * u.image.w
		}
	}
}

func gatherEvery[E float](dst, src []E, step int) {
	if step == 1 {
		copy(dst, src)
		return
	}
	for i := range dst {
		dst[i] = src[i*step]
	}
}

// fold is the transpose of unfold: it adds each element of the matrix to the
// element of the image that it stands for.
func fold[E float](u *unfolding, image, matrix []E, top, n int) {
	for tap := range u.taps() {
		row, r := part(matrix, tap, n*u.cols), u.run(tap, top, n)
		to := r.first
		for y := r.y0; y < r.y1; y++ {
			addEvery(image[to:], part(row, y, u.cols)[r.x0:r.x1], u.w.Stride)
			to += u.h.Stride * u.image.w
		}
	}
}

func addEvery[E float](dst, src []E, step int) {
	if step == 1 {
		kernel.Axpy(dst[:len(src)], 1, src)
		return
	}
	for i, v := range src {
		dst[i*step] += v
	}
}
