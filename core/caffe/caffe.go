// Package caffe reads the layers and weights of a Caffe model.
//
// A .caffemodel is a protocol buffer that has each layer's settings as well as
// its weights, so [Load] needs the .prototxt only if those were stripped. Both of
// Caffe's layer formats are read: "layers", with an enumerated type, and "layer".
package caffe

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Net is a model's layers, in order.
type Net struct {
	Layers []Layer
	// Old says that the layers were in the older format.
	Old bool
}

// Layer is one layer of a model.
type Layer struct {
	// Fields holds values as a .prototxt spells them, by paths such as "bottom"
	// and "convolution_param.pad". The field "type" is as in the newer format.
	// Of a binary file, it has only those that schema.go lists.
	Fields map[string][]string
	// Blobs are the weights, as FloatTensors.
	Blobs []*tensor.Tensor
}

// Field returns the last value of a field, or "".
func (l Layer) Field(path string) string {
	if values := l.Fields[path]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// stripped reports whether a layer lacks settings that it cannot do without.
func (l Layer) stripped() bool {
	for path := range l.Fields {
		if strings.Contains(path, "_param.") {
			return false
		}
	}
	return slices.Contains([]string{"", "Convolution", "InnerProduct", "Pooling"}, l.Field("type"))
}

// Load reads a model. If its binary file has only weights, the layers are those
// of the text file that are not just for training.
func Load(env *work.Env, prototxt, caffemodel string) (*Net, error) {
	trained, err := withFile(caffemodel, func(file *os.File, size int64) (*Net, error) { return readBinary(env, file, size) })
	if err != nil || !slices.ContainsFunc(trained.Layers, Layer.stripped) {
		return trained, err
	}
	net, err := withFile(prototxt, func(file *os.File, size int64) (*Net, error) {
		const mostText = 16 << 20
		if size > mostText {
			return nil, fmt.Errorf("a .prototxt of %d bytes, where the limit is %d", size, mostText)
		}
		text := make([]byte, size)
		if _, err := file.ReadAt(text, 0); err != nil {
			return nil, err
		}
		return parseText(string(text))
	})
	if err != nil {
		return nil, fmt.Errorf("%s has no settings for its layers: %w", caffemodel, err)
	}
	net.Layers = slices.DeleteFunc(net.Layers, func(l Layer) bool {
		return l.Field("include.phase") == "TRAIN" || l.Field("exclude.phase") == "TEST"
	})
	weights := map[string][]*tensor.Tensor{}
	for _, l := range trained.Layers {
		weights[l.Field("name")] = l.Blobs
	}
	for i, l := range net.Layers {
		net.Layers[i].Blobs = weights[l.Field("name")]
	}
	return net, nil
}

func withFile(path string, read func(*os.File, int64) (*Net, error)) (*Net, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot open %s: not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	net, err := read(file, info.Size())
	if err == nil && len(net.Layers) == 0 {
		err = errors.New("it has no layers")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return net, nil
}
