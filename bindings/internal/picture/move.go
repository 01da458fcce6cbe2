package picture

import (
	"cmp"
	"fmt"
	"image"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Crop copies a part of src, which may have any element type.
func Crop(env *work.Env, dst, src *tensor.Tensor, part image.Rectangle) error {
	width, height, err := Size(src)
	if err = cmp.Or(err, checkSize(part.Dx(), part.Dy())); err != nil {
		return err
	}
	if !part.In(image.Rect(0, 0, width, height)) {
		return fmt.Errorf("crop goes outside bounds of src: %v is not within %d by %d pixels", part, width, height)
	}
	view, err := window(src, part)
	if err != nil {
		return err
	}
	if view, err = prepare(env, dst, view, view.Sizes()); err != nil {
		return err
	}
	return tensor.Copy(env, dst, view)
}

// window returns a view of a part of a picture.
func window(t *tensor.Tensor, part image.Rectangle) (*tensor.Tensor, error) {
	rows, err := t.Narrow(t.Dim()-2, part.Min.Y, part.Dy())
	if err != nil {
		return nil, err
	}
	return rows.Narrow(t.Dim()-1, part.Min.X, part.Dx())
}

// Translate moves src, of any element type, right and down. What it uncovers is 0.
func Translate(env *work.Env, dst, src *tensor.Tensor, by image.Point) error {
	width, height, err := Size(src)
	if err != nil {
		return err
	}
	if src, err = prepare(env, dst, src, src.Sizes()); err != nil {
		return err
	}
	whole := image.Rect(0, 0, width, height)
	covered := whole.Add(by).Intersect(whole)
	if err := tensor.Fill(env, dst, tensor.Number(0)); err != nil || covered.Empty() {
		return err
	}
	to, toErr := window(dst, covered)
	from, fromErr := window(src, covered.Sub(by))
	if err := cmp.Or(toErr, fromErr); err != nil {
		return err
	}
	return tensor.Copy(env, to, from)
}

// Flip reverses dimension d of src, which may have any number of them.
func Flip(env *work.Env, dst, src *tensor.Tensor, d int) error {
	if err := src.CheckDim(d); err != nil {
		return err
	}
	return transform(env, dst, src, src.Sizes(), func(l loops, out, in *tensor.Tensor) error {
		return l.flip(env, out, in, d)
	})
}

func (typed[E, F]) flip(env *work.Env, dst, src *tensor.Tensor, d int) error {
	out, in, n, block := tensor.Data[E](dst), tensor.Data[E](src), src.Size(d), 1
	for _, size := range src.Sizes()[d+1:] {
		block *= size
	}
	return eachRow(env, len(in)/(n*block), n*block, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			to, from := out[r*n*block:][:n*block], in[r*n*block:][:n*block]
			if block == 1 {
				for i, v := range from {
					to[len(to)-1-i] = v
				}
				continue
			}
			for i := range n {
				copy(to[(n-1-i)*block:][:block], from[i*block:])
			}
		}
	})
}
