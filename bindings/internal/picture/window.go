package picture

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A windowFunc weighs a pixel by its distance, up to a reach.
type windowFunc struct {
	reach  float64
	weight func(x float64) float64
}

// windows are GraphicsMagick's filters.
var windows = map[string]windowFunc{
	"Point":    {0, box},
	"Box":      {0.5, box},
	"Triangle": {1, func(x float64) float64 { return max(1-math.Abs(x), 0) }},
	"Hermite":  {1, spline(0, 0)},
	"Hanning":  {1, func(x float64) float64 { return 0.5 + 0.5*math.Cos(math.Pi*x) }},
	"Hamming":  {1, func(x float64) float64 { return 0.54 + 0.46*math.Cos(math.Pi*x) }},
	"Blackman": {1, blackman},
	"Gaussian": {1.25, func(x float64) float64 { return math.Exp(-2 * x * x) }},
	"Cubic":    {2, spline(1, 0)},
	"Catrom":   {2, spline(0, 0.5)},
	"Mitchell": {2, spline(1.0/3, 1.0/3)},
	"Lanczos":  {3, func(x float64) float64 { return sinc(x) * sinc(x/3) }},
	"Sinc":     {4, func(x float64) float64 { return sinc(x) * blackman(x/4) }},
}

func box(x float64) float64 {
	if x >= -0.5 && x < 0.5 {
		return 1
	}
	return 0
}

func blackman(x float64) float64 { return 0.42 + 0.5*math.Cos(math.Pi*x) + 0.08*math.Cos(2*math.Pi*x) }

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// spline returns one of Mitchell and Netravali's cubics, times 6.
func spline(b, c float64) func(float64) float64 {
	return func(x float64) float64 {
		if x = math.Abs(x); x < 1 {
			return (6 - 2*b) + x*x*((12*b+6*c-18)+x*(12-9*b-6*c))
		} else if x < 2 {
			return (8*b + 24*c) + x*((-12*b-48*c)+x*((6*b+30*c)-x*(b+6*c)))
		}
		return 0
	}
}

// Resize stretches src as GraphicsMagick does, with one of its filters, such as
// "Box", "Catrom" or "Lanczos". Pixels are areas, where [Scale] takes them for
// points. A blur above 1 softens the result, and one below sharpens it.
func Resize(env *work.Env, dst, src *tensor.Tensor, width, height int, name string, blur float64) error {
	w, ok := windows[name]
	if !ok {
		return fmt.Errorf("there is no filter %q, only %s", name, strings.Join(slices.Sorted(maps.Keys(windows)), ", "))
	}
	if !(blur > 0 && blur <= 100) {
		return errors.New("the blur is above 0 and at most 100")
	}
	if err := cmp.Or(checkPicture(src), checkSize(width, height)); err != nil {
		return err
	}
	return transform(env, dst, src, sizedLike(src, height, width), func(l loops, out, in *tensor.Tensor) error {
		_, inHeight, inWidth := shape(in)
		if err := env.Allow(inWidth+width+inHeight+height, tapBytes+int(16*w.reach*blur)); err != nil {
			return err
		}
		return l.resample(env, out, in, w.filter(inWidth, width, blur), w.filter(inHeight, height, blur))
	})
}

func (w windowFunc) filter(from, to int, blur float64) *filter {
	factor := float64(to) / float64(from)
	stretch := blur * max(1/factor, 1)
	reach := stretch * w.reach
	if reach <= 0.5 {
		reach, stretch = 0.5+1e-12, 1
	}
	f := &filter{}
	var weights []float32
	for i := range to {
		centre := (float64(i) + 0.5) / factor
		first, end := int(max(centre-reach+0.5, 0)), min(int(centre+reach+0.5), from)
		var total float32
		weights = weights[:0]
		for at := first; at < end; at++ {
			weight := float32(w.weight((float64(at) - centre + 0.5) / stretch))
			weights, total = append(weights, weight), total+weight
		}
		if total == 0 {
			f.add(min(int(centre), from-1), 1, 1)
		} else {
			f.add(first, total, weights...)
		}
	}
	return f
}
