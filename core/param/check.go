package param

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/param/internal/catalog"
	"github.com/wicklua/wick/core/work"
)

// Severity says how bad a [Problem] is.
type Severity string

// The severities.
const (
	// SeverityError means that ncnn would not load the model, or would get it wrong.
	SeverityError Severity = "error"
	// SeverityWarning means that it depends on the version or build of ncnn,
	// or that the model works and looks unintended.
	SeverityWarning Severity = "warning"
)

// A Problem is one finding of [Net.Check].
type Problem struct {
	Severity Severity
	// Line is the line in the text that was read, or 0.
	Line int
	// Layer is the name of the layer, or "" if the problem is in none.
	Layer   string
	Message string
}

// String returns a line such as "line 4: error: layer 'conv1': ...".
func (p Problem) String() string {
	var b strings.Builder
	if p.Line > 0 {
		fmt.Fprintf(&b, "line %d: ", p.Line)
	}
	fmt.Fprintf(&b, "%s: ", p.Severity)
	if p.Layer != "" {
		fmt.Fprintf(&b, "layer %s: ", quote(p.Layer))
	}
	return b.String() + p.Message
}

func (p Problem) isError() bool { return p.Severity == SeverityError }

// Check returns every problem that it finds, by line. Those in the header of
// the file that was read are reported until a method edits the net.
func (n *Net) Check(env *work.Env) ([]Problem, error) {
	c := checker{problems: slices.Clone(n.notes)}
	if len(n.Layers) == 0 {
		c.fail(nil, "%v", errNoLayers)
	}
	own, rest, err := n.divide()
	switch {
	case err != nil:
		c.fail(nil, "%v", err)
	case len(rest) > 0 && len(n.rest.owners) > 0:
		c.warn(n.rest.owners[0].layer, "it seems to have weights, so the last %s of the weight file cannot be divided among the layers", counted(len(rest), "byte"))
	case len(rest) > 0:
		c.warn(nil, "the weight file has %s left over, so it may belong to another graph", counted(len(rest), "byte"))
	}
	wiring := newWiring(n.Layers)
	shapes, err := n.survey(env, nil)
	if err != nil {
		return nil, err
	}
	for i, l := range n.Layers {
		c.names(l, n.Custom[l.typeName] != nil)
		c.wiring(l, wiring)
		c.alone(l, shapes)
		if i < len(own) && (n.weighed || len(l.Weights) > 0) {
			if err := l.checkWeights(); err != nil {
				c.fail(l, "%v", err)
			}
		}
		if err := env.Err(); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(c.problems, func(a, b Problem) int {
		return cmp.Compare(cmp.Or(a.Line, math.MaxInt), cmp.Or(b.Line, math.MaxInt))
	})
	return c.problems, nil
}

type checker struct{ problems []Problem }

func (c *checker) add(severity Severity, l *Layer, message string) {
	p := Problem{Severity: severity, Message: message}
	if l != nil {
		p.Line, p.Layer = l.line, l.Name
	}
	c.problems = append(c.problems, p)
}

func (c *checker) fail(l *Layer, format string, args ...any) {
	c.add(SeverityError, l, fmt.Sprintf(format, args...))
}

func (c *checker) warn(l *Layer, format string, args ...any) {
	c.add(SeverityWarning, l, fmt.Sprintf(format, args...))
}

// mention names another layer in a message.
func mention(l *Layer) string {
	if l.line > 0 {
		return fmt.Sprintf("layer %s (line %d)", quote(l.Name), l.line)
	}
	return "layer " + quote(l.Name)
}

func (c *checker) names(l *Layer, registered bool) {
	if err := l.checkNames(); err != nil {
		c.fail(l, "%v", err)
	}
	for _, name := range l.names() {
		if len(name) > maxString {
			c.warn(l, "the name %s has %d bytes, and ncnn reads %d from a text graph", quote(name), len(name), maxString)
		}
	}
	switch {
	case registered:
	case l.typeName == "ArgMax" || l.typeName == "SPP":
		c.warn(l, "ncnn is not built with %s by default", l.typeName)
	case l.class.Builtin():
	case catalog.Resembling(l.typeName) != "":
		c.fail(l, "unknown type %s: ncnn spells it %s", quote(l.typeName), catalog.Resembling(l.typeName))
	default:
		c.fail(l, "unknown type %s: ncnn loads it only if the application registers it", quote(l.typeName))
	}
}

func (c *checker) wiring(l *Layer, w *wiring) {
	if other := another(w.named[l.Name], l); other != nil {
		c.warn(l, "%s has the same name", mention(other))
	}
	for _, blob := range distinct(l.Outputs) {
		if writers := w.writers[blob]; len(writers) > 1 {
			c.fail(l, "blob %s is also written by %s", quote(blob), mention(cmp.Or(another(writers, l), l)))
		}
	}
	for _, blob := range distinct(l.Inputs) {
		switch writers, readers := w.writers[blob], w.readers[blob]; {
		case len(writers) == 0:
			c.fail(l, "no layer writes its input %s", quote(blob))
		case w.place[writers[0]] >= w.place[l]:
			c.fail(l, "its input %s is not written until %s", quote(blob), mention(writers[0]))
		case len(writers) == 1 && len(readers) > 1 && (readers[0] != l || readers[1] == l):
			c.fail(l, "blob %s is also read by %s, with no Split to share it", quote(blob), mention(readers[0]))
		}
	}
}

// another returns one of the layers that is not l, or nil.
func another(layers []*Layer, l *Layer) *Layer {
	if i := slices.IndexFunc(layers, func(other *Layer) bool { return other != l }); i >= 0 {
		return layers[i]
	}
	return nil
}

// inputRange returns the fewest and the most inputs that the layer can take.
func (l *Layer) inputRange() (least, most int) {
	switch {
	case l.class.Flow >= catalog.Unary, l.typeName == splitType, l.class.Convolves() && len(l.Slots()) > 0 && l.typeName != "DeformableConv2D":
		return 1, 1
	case l.typeName == inputType, l.typeName == "MemoryData":
		return 0, 0
	case l.typeName == "BinaryOp" && l.params.integer(1, 0) != 0:
		return 1, 1
	case l.typeName == "BinaryOp", l.typeName == "MatMul":
		return 2, 2
	case l.typeName == "Eltwise":
		return 2, maxLinks
	case l.class.Flow == catalog.Source:
		return 0, maxLinks
	}
	return 1, maxLinks
}

func (l *Layer) checkArity() error {
	switch least, most := l.inputRange(); {
	case least == most && len(l.Inputs) != least:
		return fmt.Errorf("this %s takes %s, not %d", l.typeName, counted(least, "input"), len(l.Inputs))
	case len(l.Inputs) < least:
		return fmt.Errorf("this %s takes at least %s, not %d", l.typeName, counted(least, "input"), len(l.Inputs))
	case l.class.Flow >= catalog.Unary && len(l.Outputs) != 1:
		return fmt.Errorf("this %s has 1 output, not %d", l.typeName, len(l.Outputs))
	}
	return nil
}

// alone checks a layer's parameters and then, if they are right, that it fits its inputs.
func (c *checker) alone(l *Layer, shapes *survey) {
	before := len(c.problems)
	if err := l.checkArity(); err != nil {
		c.fail(l, "%v", err)
	}
	c.values(l)
	c.sizes(l)
	if err := shapes.misfits[l]; err != nil && !slices.ContainsFunc(c.problems[before:], Problem.isError) {
		c.fail(l, "%v", err)
	}
}
