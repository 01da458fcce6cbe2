package image

import (
	"errors"
	"fmt"
	"image"
	"math"
	"strings"

	"github.com/wicklua/wick/bindings/internal/picture"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

var interpolations = map[string]picture.Interpolation{
	"simple": picture.Nearest, "bilinear": picture.Bilinear, "bicubic": picture.Bicubic, "lanczos": picture.Lanczos,
}

func geometryFuncs() []sig.Func {
	const (
		scaling = " [mode:'bilinear'|'bicubic'|'simple'='bilinear']"
		corner  = "corner:'c'|'tl'|'tr'|'bl'|'br' width:number height:number"
		box     = "x1:number y1:number x2:number y2:number"
		polar   = "[*r:T] x:T [interpolation:'simple'|'bilinear'='simple'] [mode:'valid'|'full'='valid']"
	)
	return []sig.Func{
		{Name: "scale", Doc: "Stretches a picture to a size, or to that of r. A size is the length of the longer side, " +
			"or a string: '640x480', '^256' for the shorter side, '*2' or '*2/3' for a factor.", Forms: []sig.Form{
			{Params: "x:T width:number height:number" + scaling, Body: func(c *sig.Call) error {
				return scaleTo(c, c.Float(1), c.Float(2), c.String(3))
			}},
			{Params: "x:T size:number" + scaling, Body: scaleBy(func(c *sig.Call) (sizing, error) { return longerSide(c.Float(1)), nil })},
			{Params: "x:T size:string" + scaling, Body: scaleBy(func(c *sig.Call) (sizing, error) { return parseSize(c.String(1)) })},
			{Params: "*r:T x:T" + scaling, Body: func(c *sig.Call) error {
				return scaleInto(c, c.Tensor(0), c.Tensor(1), interpolations[c.String(2)])
			}},
		}},
		{Name: "crop", Doc: "Copies the part from (x1, y1) up to (x2, y2), counted from 0, or one at the centre or in a corner. " +
			"It is stretched to the size of r, or has that size if there is no x2.", Forms: []sig.Form{
			{Params: "[*r:T] x:T " + box, Body: func(c *sig.Call) error {
				return crop(c, c.Float(2), c.Float(3), c.Float(4)-c.Float(2), c.Float(5)-c.Float(3))
			}},
			{Params: "[*r:T] x:T " + corner, Body: cropCorner},
			{Params: "*r:T x:T x1:number y1:number", Body: func(c *sig.Call) error {
				width, height, err := sizeOfResult(c.Tensor(0), c.Tensor(1))
				if err != nil {
					return err
				}
				return crop(c, c.Float(2), c.Float(3), float64(width), float64(height))
			}},
		}},
		sig.Function("translate", "[*r:T] x:T dx:int dy:int", "Moves a picture right and down, and leaves zeros behind.",
			func(c *sig.Call) error {
				return picture.Translate(c.Env, c.Tensor(0), c.Tensor(1), image.Pt(c.Int(2), c.Int(3)))
			}),
		sig.Function("hflip", "[*r:T] x:T", "Swaps a picture's left and right.", flipFromEnd(1)),
		sig.Function("vflip", "[*r:T] x:T", "Swaps a picture's top and bottom.", flipFromEnd(2)),
		sig.Function("flip", "[*r:T] x:T dim:index", "Reverses one dimension of a tensor.",
			func(c *sig.Call) error { return picture.Flip(c.Env, c.Tensor(0), c.Tensor(1), c.Int(2)) }),
		sig.Function("rotate", "[*r:T] x:T radians:number [mode:'simple'|'bilinear'='simple']",
			"Turns a picture anticlockwise about its centre.", func(c *sig.Call) error {
				return picture.Rotate(c.Env, c.Tensor(0), c.Tensor(1), c.Float(2), c.String(3) == "bilinear")
			}),
		sig.Function("polar", polar, "Unrolls a picture about its centre: the distance runs across, and the angle down. "+
			"The mode 'full' reaches the corners. The result has the size of r, or is a square of the longer side.", unroll(false)),
		sig.Function("logpolar", polar, "Is polar, with the logarithm of the distance.", unroll(true)),
		sig.Function("warp", "[*r:T] x:T field:Tensor [mode:'bilinear'|'bicubic'|'lanczos'|'simple'='bilinear'] "+
			"[offsets:bool=true] [edge:'clamp'|'pad'='clamp'] [padding:number=0]",
			"Fetches each pixel from where a field of 2 x height x width says: y and then x, as steps from the pixel or, "+
				"if offsets is false, as positions from 0.", func(c *sig.Call) error {
				return picture.Warp(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), picture.Warping{
					Interpolation: interpolations[c.String(3)], Relative: c.Bool(4), Pad: c.String(5) == "pad", Padding: c.Float(6),
				})
			}),
	}
}

// A sizing gives the new size of a picture from its present one.
type sizing func(width, height float64) (float64, float64)

func longerSide(side float64) sizing {
	return func(w, h float64) (float64, float64) { return w * side / max(w, h), h * side / max(w, h) }
}

func parseSize(size string) (sizing, error) {
	if side, ok := machine.ParseNumber(size); ok {
		return longerSide(side), nil
	}
	if rest, ok := strings.CutPrefix(size, "^"); ok {
		if side, ok := machine.ParseNumber(rest); ok {
			side = math.Floor(side)
			return func(w, h float64) (float64, float64) { return w * side / min(w, h), h * side / min(w, h) }, nil
		}
	}
	if rest, ok := strings.CutPrefix(size, "*"); ok {
		if !strings.Contains(rest, "/") {
			rest += "/1"
		}
		if times, over, ok := parsePair(rest, "/"); ok {
			return func(w, h float64) (float64, float64) { return w * times / over, h * times / over }, nil
		}
	}
	if width, height, ok := parsePair(size, "x"); ok {
		return func(_, _ float64) (float64, float64) { return width, height }, nil
	}
	return nil, fmt.Errorf("could not find valid dest size in %q: it is like '256', '640x480', '^256', '*2' or '*2/3'", size)
}

func parsePair(text, separator string) (a, b float64, ok bool) {
	first, second, _ := strings.Cut(text, separator)
	a, firstOK := machine.ParseNumber(first)
	b, secondOK := machine.ParseNumber(second)
	return a, b, firstOK && secondOK
}

func scaleBy(read func(*sig.Call) (sizing, error)) func(*sig.Call) error {
	return func(c *sig.Call) error {
		resize, err := read(c)
		if err != nil {
			return err
		}
		width, height, err := picture.Size(c.Tensor(0))
		if err != nil {
			return err
		}
		newWidth, newHeight := resize(float64(width), float64(height))
		return scaleTo(c, newWidth, newHeight, c.String(2))
	}
}

func scaleTo(c *sig.Call, width, height float64, mode string) error {
	scaled := tensor.Empty(c.Type)
	err := picture.Scale(c.Env, scaled, c.Tensor(0), sig.Truncate(max(width, 1)), sig.Truncate(max(height, 1)), interpolations[mode])
	return c.ReturnObject(scaled, err)
}

func scaleInto(c *sig.Call, dst, src *tensor.Tensor, how picture.Interpolation) error {
	width, height, err := sizeOfResult(dst, src)
	if err != nil {
		return err
	}
	return picture.Scale(c.Env, dst, src, width, height, how)
}

// sizeOfResult returns the size of a result that the script has made. It may be
// a part of a batch, so it must not need resizing.
func sizeOfResult(dst, src *tensor.Tensor) (width, height int, err error) {
	if width, height, err = picture.Size(dst); err != nil {
		return 0, 0, fmt.Errorf("the result gives the size: %w", err)
	}
	if dst.Dim() != src.Dim() || dst.Dim() == 3 && dst.Size(0) != src.Size(0) {
		return 0, 0, errors.New("src and dst depths do not match")
	}
	return width, height, nil
}

func crop(c *sig.Call, x, y, width, height float64) error {
	first := image.Pt(sig.Truncate(x), sig.Truncate(y))
	part := image.Rectangle{Min: first, Max: first.Add(image.Pt(sig.Truncate(width), sig.Truncate(height)))}
	dst, src := c.Tensor(0), c.Tensor(1)
	if dst.Dim() > 0 {
		if w, h, err := sizeOfResult(dst, src); err != nil {
			return err
		} else if part.Size() != image.Pt(w, h) {
			cropped := tensor.Empty(c.Type)
			if err := picture.Crop(c.Env, cropped, src, part); err != nil {
				return err
			}
			return picture.Scale(c.Env, dst, cropped, w, h, picture.Bilinear)
		}
	}
	return picture.Crop(c.Env, dst, src, part)
}

func cropCorner(c *sig.Call) error {
	width, height, err := picture.Size(c.Tensor(1))
	if err != nil {
		return err
	}
	x, y := float64(width)-c.Float(3), float64(height)-c.Float(4)
	switch c.String(2) {
	case "c":
		x, y = math.Floor(x/2), math.Floor(y/2)
	case "tl":
		x, y = 0, 0
	case "tr":
		y = 0
	case "bl":
		x = 0
	}
	return crop(c, x, y, c.Float(3), c.Float(4))
}

func flipFromEnd(n int) func(*sig.Call) error {
	return func(c *sig.Call) error {
		if _, _, err := picture.Size(c.Tensor(1)); err != nil {
			return err
		}
		return picture.Flip(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(1).Dim()-n)
	}
}

func unroll(logarithmic bool) func(*sig.Call) error {
	return func(c *sig.Call) error {
		dst, src := c.Tensor(0), c.Tensor(1)
		width, height, err := picture.Size(src)
		if width, height = max(width, height), max(width, height); err == nil && dst.Dim() > 0 {
			width, height, err = sizeOfResult(dst, src)
		}
		if err != nil {
			return err
		}
		how := picture.Polar{Logarithmic: logarithmic, Smooth: c.String(2) == "bilinear", Full: c.String(3) == "full"}
		return picture.Unroll(c.Env, dst, src, width, height, how)
	}
}
