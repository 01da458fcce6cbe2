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
	return point(u.h) && point(u.w) && u.rows == u.image.h && u.cols == u.image.w
}

// tapRun is the part of one row of the matrix that falls inside the image.
type tapRun struct {
	first  int // offset in a plane of the element at (y0, x0)
	y0, y1 int // rows of positions, counted from the band's first
	x0, x1 int // columns of positions
}

// eachTap calls body on each row of the matrix of the band of n rows from top,
// with the image from the element that the row has at (y0, x0).
func eachTap[E float](u *unfolding, matrix, image []E, top, n int, body func(row, pixels []E, r *tapRun)) {
	runs := make([]tapRun, u.h.Size*u.w.Size) // every plane has the same
	for tap := range runs {
		r := &runs[tap]
		y := top*u.h.Stride + tap/u.w.Size*u.h.Dilation - u.h.Pad
		x := tap%u.w.Size*u.w.Dilation - u.w.Pad
		r.y0, r.y1 = within(y, u.h.Stride, n, u.image.h)
		r.x0, r.x1 = within(x, u.w.Stride, u.cols, u.image.w)
		if r.x0 == r.x1 {
			r.y1 = r.y0
		}
		if r.y0 < r.y1 {
			r.first = (y+r.y0*u.h.Stride)*u.image.w + x + r.x0*u.w.Stride
		}
	}
	for plane := range u.image.planes {
		for tap := range runs {
			body(part(matrix, plane*len(runs)+tap, n*u.cols), image[plane*u.image.area()+runs[tap].first:], &runs[tap])
		}
	}
}

// unfold writes the matrix of the band of n rows from top.
func unfold[E float](u *unfolding, matrix, image []E, top, n int) {
	// Where the rows of positions are as long as those of the image, all of a tap's are one run of it.
	abutting := u.w.Stride == 1 && u.h.Stride*u.image.w == u.cols
	eachTap(u, matrix, image, top, n, func(row, pixels []E, r *tapRun) {
		if abutting && r.y0 < r.y1 {
			copy(row[r.y0*u.cols+r.x0:(r.y1-1)*u.cols+r.x1], pixels)
		}
		for y := r.y0; y < r.y1 && !abutting; y++ {
			gatherEvery(part(row, y, u.cols)[r.x0:r.x1], pixels[(y-r.y0)*u.h.Stride*u.image.w:], u.w.Stride)
		}
		clear(row[:r.y0*u.cols])
		clear(row[r.y1*u.cols:])
		zeroColumns(row, u.cols, 0, r.x0)
		zeroColumns(row, u.cols, r.x1, u.cols)
	})
}

// zeroColumns clears the columns from lo to hi of a matrix of the given width.
// They are the few that fall in the padding.
func zeroColumns[E float](matrix []E, width, lo, hi int) {
	for x := lo; x < hi; x++ {
		for at := x; at < len(matrix); at += width {
			matrix[at] = 0
		}
	}
}

func gatherEvery[E float](dst, src []E, step int) {
	if step == 1 {
		copy(dst, src)
		return
	}
	i, at := 0, 0
	for ; i+4 <= len(dst); i, at = i+4, at+4*step {
		four := dst[i : i+4 : i+4]
		four[0], four[1], four[2], four[3] = src[at], src[at+step], src[at+2*step], src[at+3*step]
	}
	for ; i < len(dst); i, at = i+1, at+step {
		dst[i] = src[at]
	}
}

// fold is the transpose of unfold: it adds each element of the matrix to the
// element of the image that it stands for.
func fold[E float](u *unfolding, image, matrix []E, top, n int) {
	eachTap(u, matrix, image, top, n, func(row, pixels []E, r *tapRun) {
		for y := r.y0; y < r.y1; y++ {
			addEvery(pixels[(y-r.y0)*u.h.Stride*u.image.w:], part(row, y, u.cols)[r.x0:r.x1], u.w.Stride)
		}
	})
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
