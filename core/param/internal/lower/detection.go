package lower

import (
	"github.com/wicklua/wick/core/param/internal/detect"
	"github.com/wicklua/wick/core/param/internal/graph"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// The layers that pick boxes, or read where boxes lie, are no operations of the
// graph. Their rules only check and give shapes, and [Layer.Compute] does the work.
var detectionRules = map[string]func(*builder) value{
	"PriorBox":              priorBox,
	"DetectionOutput":       func(b *builder) value { b.ssd(); return detections() },
	"YoloDetectionOutput":   func(b *builder) value { b.yolo(); return detections() },
	"Yolov3DetectionOutput": func(b *builder) value { b.yolo(); return detections() },
	"ROIPooling":            regionShape,
	"PSROIPooling":          regionShape,
}

// Direct reports whether a type of layer is run by [Layer.Compute], and not as part of a graph.
func Direct(layerType string) bool {
	return layerType == "Proposal" || layerType != "PriorBox" && detectionRules[layerType] != nil
}

// Compute runs a layer that is [Direct] on contiguous tensors of floats, none of them empty.
func (l Layer) Compute(env *work.Env, inputs []*tensor.Tensor) (outputs []*tensor.Tensor, err error) {
	b := &builder{Layer: l, env: env, graph: new(graph.Graph)}
	for _, t := range inputs {
		b.inputs = append(b.inputs, Blob{Value: graph.Input(t.Sizes())})
	}
	var layer interface {
		Run(*work.Env, []*tensor.Tensor) ([]*tensor.Tensor, error)
	}
	if err := attempt(func() {
		switch l.Type {
		case "DetectionOutput":
			layer = b.ssd()
		case "Proposal":
			layer = b.proposal()
		case "ROIPooling", "PSROIPooling":
			layer = b.region()
		default:
			layer = b.yolo()
		}
	}); err != nil {
		return nil, err
	}
	return layer.Run(env, inputs)
}

func detections() value { return graph.Input(shape{open, 6}) }

// planes returns the shape of an input that must be an image with so many channels.
func (b *builder) planes(i, channels int) shape {
	s, ok := b.in(i).Shape.Merge(shape{channels, open, open})
	if !ok {
		b.fail("its input %d is %s, where it takes an image of %s", i+1, b.in(i).Shape, shape{channels, open, open})
	}
	return s
}

func (b *builder) ssd() detect.SSD {
	d := detect.SSD{
		Classes: b.Int(0, 0), Overlap: b.Float(1, 0.05), PerClass: b.Int(2, 300), Most: b.Int(3, 100), Confidence: b.Float(4, 0.5),
	}
	offsets, scores, priors := b.in(0).Shape, b.in(1).Shape, b.in(2).Shape
	edges, rows := offsets.Len(), 2
	if d.Classes == unset {
		d.Classes, rows = sizeOf(scores, 'h'), 1
		d.Variances = []float32{b.Float(5, 0.1), b.Float(6, 0.1), b.Float(7, 0.2), b.Float(8, 0.2)}
	} else {
		b.positive(0, 0, "num_class")
	}
	if graph.Differ(priors.Len(), graph.Product(edges, rows)) || graph.Differ(scores.Len(), graph.Product(b.over(edges, 4, b.in(0)), d.Classes)) {
		b.fail("its offsets are %s, its scores %s and its priors %s, which are not for the same boxes", offsets, scores, priors)
	}
	return d
}

func (b *builder) yolo() detect.YOLO {
	d := detect.YOLO{Classes: b.positive(0, 20, "num_class"), Confidence: b.Float(2, 0.01), Overlap: b.Float(3, 0.45)}
	count, biases, mask := b.positive(1, 5, "num_box"), b.Floats(4), b.Floats(5)
	if b.Type == "Yolov3DetectionOutput" {
		if d.Strides = b.Floats(6); len(d.Strides) < len(b.inputs) || len(mask) < count*len(b.inputs) {
			b.fail("its mask or its anchors_scale is too short for %d inputs", len(b.inputs))
		}
	}
	for i := range b.inputs {
		b.planes(i, count*(5+d.Classes))
		var anchors [][2]float32
		for j := range count {
			if d.Strides != nil {
				j = int(min(max(mask[i*count+j], -1), 1<<24))
			}
			if j < 0 || j >= len(biases)/2 {
				b.fail("its biases have no anchor %d", j)
			}
			anchors = append(anchors, [2]float32(biases[2*j:]))
		}
		d.Anchors = append(d.Anchors, anchors)
	}
	return d
}

func (b *builder) proposal() detect.Proposal {
	scores, offsets := b.planes(0, 2*detect.Anchors), b.planes(1, 4*detect.Anchors)
	if _, ok := scores[1:].Merge(offsets[1:]); !ok || b.in(2).Shape.Known() && b.in(2).Shape.Len() < 3 {
		b.fail("its inputs are %s, %s and %s, which are not scores, offsets and an image's size", scores, offsets, b.in(2).Shape)
	}
	return detect.Proposal{
		Stride: b.Int(0, 16), Base: b.Int(1, 16), Candidates: b.Int(2, 6000), Most: b.Int(3, 300), Overlap: b.Float(4, 0.7), Least: b.Int(5, 16),
	}
}

func proposalShape(b *builder) []value {
	b.proposal()
	return []value{graph.Input(shape{open, 1, 4}), graph.Input(shape{open, 1, 1})}
}

func (b *builder) region() detect.Region {
	d, side, scale := detect.Region{Sensitive: b.Type == "PSROIPooling"}, 0, float32(1)
	if d.Sensitive {
		side, scale = 7, 0.0625
	}
	d.W, d.H, d.Scale = b.positive(0, side, "pooled_width"), b.positive(1, side, "pooled_height"), b.Float(2, scale)
	if d.Channels = b.planes(0, open)[0]; d.Sensitive {
		d.Channels = b.positive(3, 0, "output_dim")
		b.planes(0, graph.Product(d.Channels, d.H, d.W))
	}
	if box := b.in(1).Shape; box.Known() && box.Len() < 4 || !(shape{d.Channels, d.H, d.W}).Valid() {
		b.fail("it cannot pool a box of %s to %dx%d", box, d.H, d.W)
	}
	return d
}

func regionShape(b *builder) value {
	d := b.region()
	return graph.Input(shape{d.Channels, d.H, d.W})
}
