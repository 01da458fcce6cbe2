package image

import (
	"image"

	"github.com/wicklua/wick/bindings/internal/picture"
	"github.com/wicklua/wick/bindings/sig"
)

func colorFuncs() []sig.Func {
	convert := func(name string, conversion picture.Conversion, doc string) sig.Func {
		return sig.Function(name, "[*r:T] x:T", doc, func(c *sig.Call) error {
			return picture.Recolor(c.Env, c.Tensor(0), c.Tensor(1), conversion)
		})
	}
	return []sig.Func{
		convert("rgb2hsl", picture.RGBToHSL, "Converts RGB to hue, saturation and lightness, each in the range of the levels."),
		convert("hsl2rgb", picture.HSLToRGB, "Undoes rgb2hsl."),
		convert("rgb2hsv", picture.RGBToHSV, "Converts RGB to hue, saturation and value, each in the range of the levels."),
		convert("hsv2rgb", picture.HSVToRGB, "Undoes rgb2hsv."),
		convert("rgb2yuv", picture.RGBToYUV, "Converts RGB to brightness and two signed colour differences."),
		convert("yuv2rgb", picture.YUVToRGB, "Undoes rgb2yuv."),
		convert("rgb2lab", picture.RGBToLab, "Converts sRGB to CIE Lab, whose lightness goes up to 100."),
		convert("lab2rgb", picture.LabToRGB, "Undoes rgb2lab."),
		convert("rgb2nrgb", picture.RGBToNormalized, "Divides red, green and blue by their sum."),
		sig.Function("rgb2y", "[*r:T] x:T", "Returns the brightness of an RGB picture, as 1 x height x width.",
			func(c *sig.Call) error { return picture.Luma(c.Env, c.Tensor(0), c.Tensor(1)) }),
	}
}

// drawingFuncs are the Go halves of lua/drawing.lua and lua/display.lua.
func drawingFuncs() []sig.Func {
	const rgb = " red:int green:int blue:int"
	colorAt := func(c *sig.Call, i int) picture.RGB { return picture.RGB{c.Int(i), c.Int(i + 1), c.Int(i + 2)} }
	return []sig.Func{
		sig.Function("_show", "x:Tensor zoom:number caption:string window:int", "", show),
		sig.Function("_drawRect", "*x:T x1:int y1:int x2:int y2:int lineWidth:int"+rgb, "", func(c *sig.Call) error {
			first, last := image.Pt(c.Int(1), c.Int(2)), image.Pt(c.Int(3), c.Int(4))
			return picture.DrawRect(c.Env, c.Tensor(0), first, last, c.Int(5), colorAt(c, 6))
		}),
		sig.Function("_drawText", "*x:T text:string left:int top:int size:int wrap:bool"+rgb+" bgRed:int bgGreen:int bgBlue:int", "",
			func(c *sig.Call) error {
				how := picture.Lettering{Size: c.Int(4), Wrap: c.Bool(5), Color: colorAt(c, 6)}
				if background := colorAt(c, 9); min(background[0], background[1], background[2]) >= 0 {
					how.Background = &background
				}
				return picture.DrawText(c.Env, c.Tensor(0), c.String(1), image.Pt(c.Int(2), c.Int(3)), how)
			}),
	}
}
