package param

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/param/internal/catalog"
	"github.com/wicklua/wick/core/work"
)

// The types of layer that the wiring depends on.
const (
	inputType = "Input"
	splitType = "Split"
)

// A Layer is one node of a [Net]. Make one with [NewLayer].
type Layer struct {
	Name string
	// Inputs and Outputs are the names of blobs.
	Inputs, Outputs []string
	// Weights are in the order of the weight file.
	Weights []*Weight

	typeName string
	class    *catalog.Type
	params   *Dict
	line     int
}

// NewLayer returns a layer with no blobs, parameters or weights.
func NewLayer(layerType, name string) *Layer {
	class := catalog.Named(layerType)
	return &Layer{Name: name, typeName: layerType, class: class, params: &Dict{layer: class, owned: true}}
}

// Type returns a name such as "Convolution". A binary graph has only numbers
// for the types that ncnn does not define, which give names such as "Custom#0".
func (l *Layer) Type() string { return l.typeName }

// SetType changes the type, and with it the names of the parameters.
func (l *Layer) SetType(layerType string) {
	l.typeName, l.class = layerType, catalog.Named(layerType)
	l.params.mu.Lock()
	defer l.params.mu.Unlock()
	l.params.layer = l.class
}

// Params returns the layer's own dictionary.
func (l *Layer) Params() *Dict { return l.params }

// SetParams makes d the layer's dictionary or, if d is another layer's, copies its values.
func (l *Layer) SetParams(d *Dict) {
	hinted := l.params.reportHints(nil)
	d.mu.Lock()
	entries, taken := d.entries, d.owned
	if !taken {
		d.layer, d.owned, l.params = l.class, true, d
	}
	d.mu.Unlock()
	l.params.reportHints(hinted)
	l.params.restore(entries)
}

// Line returns the layer's line in the text that it was read from, or 0.
func (l *Layer) Line() int { return l.line }

// Clone returns a copy that shares nothing that can change.
func (l *Layer) Clone(env *work.Env) (*Layer, error) {
	c := NewLayer(l.typeName, l.Name)
	c.Inputs, c.Outputs, c.params.entries, c.line = slices.Clone(l.Inputs), slices.Clone(l.Outputs), l.params.list(), l.line
	for _, w := range l.Weights {
		copied, err := w.clone(env)
		if err != nil {
			return nil, l.blame(err)
		}
		c.Weights = append(c.Weights, copied)
	}
	return c, env.Err()
}

// String returns the type, name, blobs and parameters, for people to read.
func (l *Layer) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s (%s -> %s) %s", shown(l.typeName), shown(l.Name),
		listSome(l.Inputs, 32), listSome(l.Outputs, 32), l.describeParams()))
}

func (l *Layer) blame(err error) error { return fmt.Errorf("layer %s: %w", quote(l.Name), err) }

// CheckName returns an error if a text graph cannot hold s as the name of a
// type, a layer or a blob.
func CheckName(s string) error {
	if s == "" {
		return errors.New("a name cannot be empty")
	}
	if startsEntry(s) {
		return fmt.Errorf("the name %s would be read as a parameter", quote(s))
	}
	if hasBlank(s) || strings.Contains(s, "\x00") {
		return fmt.Errorf("a name cannot hold a blank or a NUL, as %s does", quote(s))
	}
	return nil
}

// names returns every name in the layer's line.
func (l *Layer) names() []string {
	return slices.Concat([]string{l.typeName, l.Name}, l.Inputs, l.Outputs)
}

func (l *Layer) checkNames() error {
	for _, name := range l.names() {
		if err := CheckName(name); err != nil {
			return err
		}
	}
	if isComment(l.typeName) {
		return fmt.Errorf("the type %s would be taken for a comment", quote(l.typeName))
	}
	return nil
}
