package picture

import (
	"math"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// TestCard returns an RGB picture of bytes to try things on: three shaded balls
// on a chequered floor under an evening sky. Like a photograph it has edges,
// smooth shades and fine detail, and no symmetry.
func TestCard(env *work.Env, width, height int) (*tensor.Tensor, error) {
	if err := checkSize(width, height); err != nil {
		return nil, err
	}
	t, err := tensor.New(env, tensor.Byte, 3, height, width)
	if err != nil {
		return nil, err
	}
	out := frameOf[uint8](t)
	return t, eachRow(env, height, 32*width, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			for x := range width {
				ray := vector{(float64(x)+0.5)/float64(width) - 0.5, 0.32 - (float64(y)+0.5)/float64(height), 1}
				for c, v := range trace(vector{0, 1.6, -5}, ray.unit(), 1) {
					out.row(c, y)[x] = settle[uint8](255 * math.Sqrt(v))
				}
			}
		}
	})
}

// vector is a point, a direction or a colour.
type vector [3]float64

func (v vector) plus(k float64, w vector) vector {
	return vector{v[0] + k*w[0], v[1] + k*w[1], v[2] + k*w[2]}
}
func (v vector) times(k float64) vector { return vector{}.plus(k, v) }
func (v vector) dot(w vector) float64   { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }
func (v vector) unit() vector           { return v.times(1 / math.Sqrt(v.dot(v))) }

type ball struct {
	centre, color vector
	radius        float64
}

var balls = [...]ball{
	{vector{-0.6, 1, 0.8}, vector{0.8, 0.08, 0.05}, 1},
	{vector{1.2, 0.6, -0.2}, vector{0.05, 0.25, 0.8}, 0.6},
	{vector{-0.1, 0.35, -1.4}, vector{0.2, 0.65, 0.1}, 0.35},
}

// firstBall returns the nearest ball on a ray, or nil, and its distance.
func firstBall(from, ray vector) (hit *ball, distance float64) {
	distance = math.Inf(1)
	for i := range balls {
		towards := balls[i].centre.plus(-1, from)
		along := towards.dot(ray)
		if half := balls[i].radius*balls[i].radius - towards.dot(towards) + along*along; half > 0 {
			if d := along - math.Sqrt(half); d > 1e-6 && d < distance {
				hit, distance = &balls[i], d
			}
		}
	}
	return hit, distance
}

// trace returns the light that comes along a ray.
func trace(from, ray vector, bounces int) vector {
	sun, haze := vector{-0.6, 0.64, -0.48}, vector{0.9, 0.65, 0.4}
	lit := func(at, normal vector) float64 {
		if shade, _ := firstBall(at, sun); shade != nil {
			return 0.2
		}
		return 0.2 + 0.8*max(normal.dot(sun), 0)
	}
	hit, distance := firstBall(from, ray)
	switch {
	case hit != nil:
		at := from.plus(distance, ray)
		normal := at.plus(-1, hit.centre).unit()
		mirrored := ray.plus(-2*ray.dot(normal), normal)
		light := hit.color.times(0.85*lit(at, normal)).plus(math.Pow(max(mirrored.dot(sun), 0), 40), vector{0.7, 0.7, 0.7})
		if bounces > 0 {
			light = light.plus(0.15, trace(at, mirrored, bounces-1))
		}
		return light
	case ray[1] < 0:
		distance = -from[1] / ray[1]
		at, tile := from.plus(distance, ray), vector{0.85, 0.8, 0.7}
		if int(math.Floor(at[0]+at[2]/3)+math.Floor(at[2]-at[0]/3))&1 == 0 {
			tile = vector{0.08, 0.07, 0.09}
		}
		clearness := math.Exp(-distance * distance / 900)
		return tile.times(clearness*lit(at, vector{0, 1, 0})).plus(1-clearness, haze)
	}
	low := math.Exp(-7 * ray[1])
	return haze.times(low).plus(1-low, vector{0.08, 0.2, 0.6})
}
