package nn

import (
	"sync"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// correlation is the bilinear map from images and filters to responses. Its
// three partial maps are all the passes of a convolution, plain or transposed.
//
// The groups of a grouped convolution lie in memory as further images would,
// so "image i" here is group i%groups of sample i/groups.
type correlation[E float] struct {
	unfolding
	images, groups int
	filters        int // in each group
}

func (c *correlation[E]) positions() int { return c.rows * c.cols }

// bank returns the filters that apply to an image, one in each row.
func (c *correlation[E]) bank(weight []E, image int) kernel.Matrix[E] {
	return kernel.Dense(part(weight, image%c.groups, c.filters*c.taps()), c.filters, c.taps())
}

// band returns the responses of an image in the band of n rows from top.
func (c *correlation[E]) band(responses []E, image, top, n int) kernel.Matrix[E] {
	return spaced(part(responses, image, c.filters*c.positions())[top*c.cols:], c.filters, n*c.cols, c.positions())
}

// patches returns the matrix of patches of the band of n rows from top.
func (c *correlation[E]) patches(scratch, image []E, top, n int) kernel.Matrix[E] {
	if c.isIdentity() {
		return spaced(image[top*c.cols:], c.taps(), n*c.cols, c.positions())
	}
	unfold(&c.unfolding, scratch, image, top, n)
	return kernel.Dense(scratch, c.taps(), n*c.cols)
}

// respond adds the responses of the filters to the images.
func (c *correlation[E]) respond(env *work.Env, responses, images, weight []E) error {
	bands, rows := c.bands()
	return c.spread(env, c.images*bands, func(env *work.Env, scratch []E, task int) error {
		i, top := task/bands, task%bands*rows
		n := min(rows, c.rows-top)
		patches := c.patches(scratch, part(images, i, c.image.sampleLen()), top, n)
		return kernel.Gemm(env, 1, c.bank(weight, i), patches, 1, c.band(responses, i, top, n))
	})
}

// project adds to the images the filters, weighted by their responses. The
// bands of an image overlap, so they take turns.
func (c *correlation[E]) project(env *work.Env, images, responses, weight []E) error {
	_, rows := c.bands()
	return c.spread(env, c.images, func(env *work.Env, scratch []E, i int) error {
		for top := 0; top < c.rows; top += rows {
			n := min(rows, c.rows-top)
			patches := kernel.Dense(scratch, c.taps(), n*c.cols)
			if err := kernel.Gemm(env, 1, c.bank(weight, i).Transposed(), c.band(responses, i, top, n), 0, patches); err != nil {
				return err
			}
			fold(&c.unfolding, part(images, i, c.image.sampleLen()), scratch, top, n)
		}
		return nil
	})
}

// learn adds to the filters the patches of the images, weighted by the responses.
func (c *correlation[E]) learn(env *work.Env, weight, images, responses []E, scale E) error {
	_, rows := c.bands()
	return c.spread(env, 1, func(env *work.Env, scratch []E, _ int) error {
		for i := range c.images {
			for top := 0; top < c.rows; top += rows {
				n := min(rows, c.rows-top)
				patches := c.patches(scratch, part(images, i, c.image.sampleLen()), top, n)
				if err := kernel.Gemm(env, scale, c.band(responses, i, top, n), patches.Transposed(), 1, c.bank(weight, i)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// spread runs tasks, each with room for one band's matrix. Where there are
// enough to go round, each has one core; otherwise they take turns at all.
func (c *correlation[E]) spread(env *work.Env, tasks int, task func(env *work.Env, scratch []E, i int) error) error {
	_, rows := c.bands()
	// That is the matrix, and a tapRun for each of its rows at most.
	if err := env.Allow(c.taps(), (rows*c.cols+5)*8); err != nil {
		return err
	}
	outer, inner := oneCore(env), env
	if workers := env.Workers(); tasks%workers == 0 || tasks > 3*workers {
		outer, inner = env, outer
	}
	var (
		once  sync.Once
		first error
	)
	cost := c.filters * c.taps() * rows * c.cols / 32
	err := outer.Split(tasks, pieceCost/max(cost, 1), func(lo, hi int) {
		scratch := borrow[E](c.taps() * rows * c.cols)
		defer scratchPool[E]().Put(scratch)
		for i := lo; i < hi; i++ {
			if err := task(inner, *scratch, i); err != nil {
				once.Do(func() { first = err })
				return
			}
		}
	})
	if err != nil {
		return err
	}
	return first
}

// oneCore returns env, limited to the calling goroutine.
func oneCore(env *work.Env) *work.Env {
	var narrow work.Env
	if env != nil {
		narrow = *env
	}
	narrow.Threads = 1
	return &narrow
}

// The matrices of patches are shared by all layers, so a deep network holds a
// few of them, not one per layer.
var singleScratch, doubleScratch sync.Pool

func scratchPool[E float]() *sync.Pool {
	if kernel.TypeOf[E]() == kernel.Float {
		return &singleScratch
	}
	return &doubleScratch
}

// borrow returns at least n elements of stale memory.
func borrow[E float](n int) *[]E {
	if scratch, ok := scratchPool[E]().Get().(*[]E); ok && len(*scratch) >= n {
		return scratch
	}
	scratch := make([]E, n)
	return &scratch
}
