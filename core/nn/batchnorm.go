package nn

import (
	"math"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// BatchNorm gives each feature a mean of 0 and a variance of 1, then scales and
// shifts it. The input is batch x features, with any further dimensions.
type BatchNorm struct {
	// Train takes the statistics from the batch, and moves the running ones
	// towards them by Momentum. Otherwise the running ones are used.
	Train    bool
	Momentum float64

	Epsilon float64 // added to each variance
}

// BatchStats holds the statistics of a [BatchNorm], one element per feature.
// Passes write to its tensors, so it serves one at a time.
type BatchStats struct {
	RunningMean, RunningVariance *tensor.Tensor

	// Mean and InverseStd are what the last Forward in training found.
	Mean, InverseStd *tensor.Tensor
}

// Forward writes the normalized input. The weight and the bias may be nil.
func (n BatchNorm) Forward(env *work.Env, output, input, weight, bias *tensor.Tensor, stats BatchStats) error {
	return byType(stats.RunningMean, batchNorm[float32], batchNorm[float64])(env, n, output, input, weight, bias, stats)
}

// Backward writes the gradient with respect to input, and accumulates those
// with respect to the parameters, which need the same sums. Any of the three
// may be nil.
func (n BatchNorm) Backward(env *work.Env, gradInput, gradWeight, gradBias, input, gradOutput, weight *tensor.Tensor,
	stats BatchStats, scale float64,
) error {
	pass := byType(stats.RunningMean, batchNormBack[float32], batchNormBack[float64])
	return pass(env, n, gradInput, gradWeight, gradBias, input, gradOutput, weight, stats, scale)
}

// features is the layout of a batch: count x planes x area.
type features struct{ count, planes, area int }

// population is the number of values that each feature has.
func (f features) population() int { return f.count * f.area }

// run returns the values of a feature in sample i.
func run[E float](f features, data []E, i, plane int) []E {
	return part(data, i*f.planes+plane, f.area)
}

func readFeatures[E float](o *operands[E], input, perFeature *tensor.Tensor) ([]E, features) {
	o.read("the running mean", perFeature)
	x := o.read("input", input)
	if o.err == nil && (input.Dim() < 2 || input.Size(1) != perFeature.Len()) {
		o.failf("size mismatch: input is %s, but a batch with %d features in its second dimension is expected",
			shapeOf(input), perFeature.Len())
	}
	if o.err != nil {
		return nil, features{}
	}
	return x, features{count: input.Size(0), planes: input.Size(1), area: len(x) / (input.Size(0) * input.Size(1))}
}

// moments returns the mean of a feature, and the sum of its squared deviations.
func moments[E float](f features, x []E, plane int) (mean, squares float64) {
	for i := range f.count {
		mean += total(run(f, x, i, plane))
	}
	mean /= float64(f.population())
	for i := range f.count {
		if f.area >= shortRun {
			squares += loops.Deviation(run(f, x, i, plane), mean)
			continue
		}
		for _, v := range run(f, x, i, plane) {
			squares += (float64(v) - mean) * (float64(v) - mean)
		}
	}
	return mean, squares
}

// shortRun is the length below which a plain loop beats a call to a kernel.
const shortRun = 16

func total[E float](x []E) (sum float64) {
	if len(x) >= shortRun {
		return kernel.Total(x)
	}
	for _, v := range x {
		sum += float64(v)
	}
	return sum
}

// affine sets each y[i] to (x[i] - mean)·gain + shift.
func affine[E float](y, x []E, mean, gain, shift E) {
	if len(x) < shortRun {
		mapEach(y, x, func(v E) E { return (v-mean)*gain + shift })
		return
	}
	loops.Affine(y, x, mean, gain, shift)
}

func (n BatchNorm) inverseStd(variance float64) float64 {
	if variance+n.Epsilon == 0 {
		return 0
	}
	return 1 / math.Sqrt(variance+n.Epsilon)
}

// valueOr returns values[i], or otherwise if there are none.
func valueOr[E float](values []E, i int, otherwise E) E {
	if values == nil {
		return otherwise
	}
	return values[i]
}

func batchNorm[E float](env *work.Env, n BatchNorm, output, input, weight, bias *tensor.Tensor, stats BatchStats) error {
	o := &operands[E]{env: env}
	x, f := readFeatures(o, input, stats.RunningMean)
	w, b := o.readOptional("weight", weight, f.planes), o.readOptional("bias", bias, f.planes)
	var means, variances, savedMeans, savedInverses []E
	if n.Train {
		means, variances = o.update("the running mean", stats.RunningMean, f.planes), o.update("the running variance", stats.RunningVariance, f.planes)
		savedMeans, savedInverses = o.write("the saved mean", stats.Mean, f.planes), o.write("the saved deviation", stats.InverseStd, f.planes)
	} else {
		means, variances = o.read("the running mean", stats.RunningMean), o.readN("the running variance", stats.RunningVariance, f.planes)
	}
	y := o.writeLike("output", output, input)
	o.each(f.planes, f.population(), func(lo, hi int) {
		for plane := lo; plane < hi; plane++ {
			mean, inverse := means[plane], E(n.inverseStd(float64(variances[plane])))
			if n.Train {
				batchMean, squares := moments(f, x, plane)
				mean, inverse = E(batchMean), E(n.inverseStd(squares/float64(f.population())))
				savedMeans[plane], savedInverses[plane] = mean, inverse
				means[plane] = mix(means[plane], mean, E(n.Momentum))
				if f.population() > 1 { // one value says nothing of a variance
					variances[plane] = mix(variances[plane], E(squares/float64(f.population()-1)), E(n.Momentum))
				}
			}
			for i := range f.count {
				affine(run(f, y, i, plane), run(f, x, i, plane), mean, inverse*valueOr(w, plane, 1), valueOr(b, plane, 0))
			}
		}
	})
	return o.finish()
}

func batchNormBack[E float](env *work.Env, n BatchNorm, gradInput, gradWeight, gradBias, input, gradOutput, weight *tensor.Tensor,
	stats BatchStats, scale float64,
) error {
	o := &operands[E]{env: env}
	x, f := readFeatures(o, input, stats.RunningMean)
	dy, w := o.readN("gradOutput", gradOutput, len(x)), o.readOptional("weight", weight, f.planes)
	meanOf, spreadOf := stats.RunningMean, stats.RunningVariance
	if n.Train {
		meanOf, spreadOf = stats.Mean, stats.InverseStd
	}
	means, spreads := o.readN("the mean of the forward pass", meanOf, f.planes), o.readN("the deviation of the forward pass", spreadOf, f.planes)
	dw, db := o.updateOptional("gradWeight", gradWeight, f.planes), o.updateOptional("gradBias", gradBias, f.planes)
	var dx []E
	if gradInput != nil {
		dx = o.writeLike("gradInput", gradInput, input)
	}
	o.each(f.planes, f.population(), func(lo, hi int) {
		scratch := borrow[E](min(f.area, chunkLen))
		defer scratchPool[E]().Put(scratch)
		for plane := lo; plane < hi; plane++ {
			mean, inverse := means[plane], float64(spreads[plane])
			if !n.Train {
				inverse = n.inverseStd(inverse)
			}
			sum, covariance := gradientSums(f, x, dy, plane, mean, *scratch)
			if dw != nil {
				dw[plane] += E(scale * covariance * inverse)
			}
			if db != nil {
				db[plane] += E(scale * sum)
			}
			// In training, the mean and the variance depend on the input too.
			var viaMean, viaVariance E
			if population := float64(f.population()); n.Train {
				viaMean, viaVariance = E(sum/population), E(covariance*inverse*inverse/population)
			}
			gain := E(inverse) * valueOr(w, plane, 1)
			for i := 0; i < f.count && dx != nil; i++ {
				inputGradient(run(f, dx, i, plane), run(f, x, i, plane), run(f, dy, i, plane), mean, viaMean, viaVariance, gain, *scratch)
			}
		}
	})
	return o.finish()
}

// chunkLen is how much of a run goes through scratch memory at a time.
const chunkLen = 2048

// inputGradient sets dx to (dy - viaMean - (x-mean)·viaVariance)·gain.
func inputGradient[E float](dx, x, dy []E, mean, viaMean, viaVariance, gain E, scratch []E) {
	if len(x) < shortRun {
		mapPairs(dx, x, dy, func(v, g E) E { return (g - viaMean - (v-mean)*viaVariance) * gain })
		return
	}
	for i := 0; i < len(x); i += chunkLen {
		rest := scratch[:min(chunkLen, len(x)-i)]
		loops.Affine(rest, x[i:], mean, -viaVariance*gain, -viaMean*gain)
		kernel.Apply(kernel.OpAddScaled, dx[i:][:len(rest)], rest, dy[i:], nil, gain, 0)
	}
}

// gradientSums returns, for one feature, the sums of dy and of dy·(x - mean).
func gradientSums[E float](f features, x, dy []E, plane int, mean E, scratch []E) (sum, covariance float64) {
	for i := range f.count {
		values, grads := run(f, x, i, plane), run(f, dy, i, plane)
		sum += total(grads)
		if f.area < shortRun {
			for j, v := range values {
				covariance += float64((v - mean) * grads[j])
			}
			continue
		}
		for j := 0; j < f.area; j += chunkLen {
			centered := scratch[:min(chunkLen, f.area-j)]
			kernel.Apply(kernel.OpSubScalar, centered, values[j:], nil, nil, mean, 0)
			covariance += float64(kernel.Dot(centered, grads[j:]))
		}
	}
	return sum, covariance
}
