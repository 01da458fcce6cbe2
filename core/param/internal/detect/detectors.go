package detect

import (
	"math"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// SSD ends a single-shot detector. Class 0 is the background.
type SSD struct {
	Classes, PerClass, Most int
	Confidence, Overlap     float32
	// Variances, if set, mark MXNet's form, which has a row of scores for each
	// class. Caffe's has one for each box, and its variances follow the priors.
	Variances []float32
}

// Run takes offsets, scores and priors. It returns rows of label, score, left, top, right and bottom.
func (d SSD) Run(env *work.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	offsets, scores, priors := tensor.Data[float32](in[0]), tensor.Data[float32](in[1]), tensor.Data[float32](in[2])
	count := len(offsets) / 4
	var all []box
	for class := 1; class < d.Classes; class++ {
		var found []box
		for i := range count {
			score, v := scores[class*count+i], d.Variances
			if v == nil {
				score, v = scores[i*d.Classes+class], priors[4*(count+i):]
			}
			if p, o := priors[4*i:], offsets[4*i:]; score > d.Confidence {
				b := box{left: p[0], top: p[1], right: p[2], bottom: p[3]}.moved(v[0]*o[0], v[1]*o[1], v[2]*o[2], v[3]*o[3])
				b.score, b.label = score, class
				found = append(found, b)
			}
		}
		kept, err := suppress(env, best(found, d.PerClass), d.Overlap)
		if err != nil {
			return nil, err
		}
		all = append(all, kept...)
	}
	return detections(best(all, d.Most)), nil
}

// YOLO ends a detector of that family. Its labels count from 1.
type YOLO struct {
	Classes             int
	Confidence, Overlap float32
	// Anchors are the width and height of each box of a cell, for each input.
	Anchors [][][2]float32
	// Strides are the pixels in a cell of each input, and mark the third version.
	// In the second, anchors are measured in cells and the classes exclude each other.
	Strides []float32
}

// Run takes feature maps, and returns rows as [SSD.Run] does.
func (d YOLO) Run(env *work.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	var found []box
	scores := make([]float32, d.Classes)
	for i, features := range in {
		h, w := features.Size(1), features.Size(2)
		wide, high := float32(w), float32(h)
		if d.Strides != nil {
			wide, high = float32(math.Trunc(float64(wide*d.Strides[i]))), float32(math.Trunc(float64(high*d.Strides[i])))
		}
		for a, anchor := range d.Anchors[i] {
			planes := tensor.Data[float32](features)[a*(5+d.Classes)*h*w:]
			for cell := range h * w {
				at := func(plane int) float32 { return planes[plane*h*w+cell] }
				for class := range scores {
					scores[class] = at(5 + class)
				}
				if class, score := d.judge(at(4), scores); score >= d.Confidence {
					b := centred((float32(cell%w)+sigmoid(at(0)))/float32(w), (float32(cell/w)+sigmoid(at(1)))/float32(h),
						exp(at(2))*anchor[0]/wide, exp(at(3))*anchor[1]/high)
					b.score, b.label = score, class+1
					found = append(found, b)
				}
			}
		}
	}
	kept, err := suppress(env, best(found, -1), d.Overlap)
	return detections(kept), err
}

// judge returns the likeliest class of a box, and the confidence in it.
func (d YOLO) judge(objectness float32, scores []float32) (class int, confidence float32) {
	for i, score := range scores {
		if score > scores[class] {
			class = i
		}
	}
	if d.Strides != nil {
		// This is ncnn's formula, which is not quite Darknet's product of two sigmoids.
		return class, 1 / (1 + exp(-objectness)*(1+exp(-scores[class])))
	}
	var total float32
	for _, score := range scores {
		total += exp(score - scores[class])
	}
	return class, sigmoid(objectness) / total
}
