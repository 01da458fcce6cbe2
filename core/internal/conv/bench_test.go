package conv

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/wicklua/wick/core/internal/loops"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/work"
)

// BenchmarkLayers times float layers on one thread. Its GFLOPS count the products
// of the definition, in the best pass.
func BenchmarkLayers(b *testing.B) {
	for _, net := range []struct {
		name   string
		train  bool
		shapes []Shape
	}{
		{"resnet", false, []Shape{
			square(1, 1, 3, 64, 224, 7, 2), square(1, 1, 64, 64, 56, 3, 1), square(1, 1, 64, 128, 56, 3, 2), square(1, 1, 128, 128, 28, 3, 1),
			square(1, 1, 256, 256, 14, 3, 1), square(1, 1, 256, 512, 14, 3, 2), square(1, 1, 256, 512, 14, 1, 2), square(1, 1, 512, 512, 7, 3, 1),
		}},
		{"mobilenet", false, []Shape{
			square(1, 1, 3, 32, 224, 3, 2), square(1, 32, 1, 1, 112, 3, 1), square(1, 1, 16, 96, 112, 1, 1), square(1, 96, 1, 1, 112, 3, 2),
			square(1, 1, 144, 24, 56, 1, 1), square(1, 192, 1, 1, 28, 3, 1), square(1, 512, 1, 1, 14, 3, 1), square(1, 1, 512, 512, 14, 1, 1),
			square(1, 960, 1, 1, 7, 3, 1), square(1, 1, 1024, 1024, 7, 1, 1),
		}},
		{"cifar", true, []Shape{
			square(16, 1, 3, 32, 32, 5, 1), square(16, 1, 32, 32, 32, 3, 1), square(16, 1, 32, 64, 16, 5, 1), square(16, 1, 64, 128, 16, 3, 2),
			square(16, 1, 128, 128, 8, 3, 1), square(16, 1, 256, 256, 4, 3, 1), square(16, 1, 512, 512, 2, 3, 1), square(16, 64, 1, 1, 16, 3, 1),
		}},
	} {
		for _, s := range net.shapes {
			r, env := seeded(), &work.Env{Threads: 1}
			x, y, w := noise[float32](r, s.input(s.Images, 0)), noise[float32](r, s.output(s.Images, 0)), noise[float32](r, s.weightLen())
			bank := Bank[float32]{Weight: w, Rectifier: loops.Identity[float32]()}
			run := func(name string, pass func() error) {
				b.Run(net.name+"/"+name+"/"+s.name(), func(b *testing.B) {
					best := time.Duration(math.MaxInt64)
					for b.Loop() {
						start := time.Now()
						Succeed(b, pass())
						best = min(best, time.Since(start))
					}
					b.ReportMetric(float64(best.Nanoseconds()), "ns/op")
					b.ReportMetric(2*float64(len(y)*s.Planes*s.taps())/float64(best.Nanoseconds()), "GFLOPS")
				})
			}
			out := make([]float32, max(len(x), len(y), len(w)))
			run("forward", func() error { return Forward(env, s, out[:len(y)], x, bank) })
			if net.train {
				run("backward", func() error { return Backward(env, s, out[:len(x)], y, bank) })
				run("accumulate", func() error { return Accumulate(env, s, out[:len(w)], x, y, 1) })
			}
		}
	}
}

func (s *Shape) name() string {
	return fmt.Sprintf("%dx%dx%d-%d,side=%d,kernel=%d,stride=%d", s.Images, s.Groups, s.Planes, s.Filters, s.H.In, s.H.Size, s.H.Stride)
}
