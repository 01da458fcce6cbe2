package param

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/work"
)

// A Slot is a tensor that a layer reads from the weight file.
type Slot struct {
	// Name says what it is for, such as "weight" or "bias".
	Name string
	// Count is the number of elements. A broken layer can ask for none, or fewer.
	Count int64
	// Tagged says that it may have any [Encoding] but Raw. Otherwise it is Raw.
	Tagged bool
}

// declaredSlots returns no slots for a type that ncnn does not define.
func (l *Layer) declaredSlots() []Slot {
	var slots []Slot
	for _, slot := range l.class.Slots(l.params.integer) {
		slots = append(slots, Slot(slot))
	}
	return slots
}

// Slots returns the tensors that the layer's type and parameters call for. For
// a type that ncnn does not define, those are whatever weights the layer has.
func (l *Layer) Slots() []Slot {
	slots := l.declaredSlots()
	if !l.class.Builtin() {
		for _, w := range l.Weights {
			slots = append(slots, Slot{Name: "data", Count: int64(w.Len()), Tagged: w.Encoding != Raw})
		}
	}
	return slots
}

// checkWeights returns an error unless the weights fill the slots.
func (l *Layer) checkWeights() error {
	slots := l.Slots()
	if len(slots) != len(l.Weights) {
		wanted := make([]string, len(slots))
		for i, slot := range slots {
			wanted[i] = fmt.Sprintf("%s of %d", slot.Name, slot.Count)
		}
		return fmt.Errorf("it has %s, but its parameters call for %s", counted(len(l.Weights), "weight tensor"),
			strings.TrimSuffix(fmt.Sprintf("%d: %s", len(slots), strings.Join(wanted, ", ")), ": "))
	}
	for i, slot := range slots {
		if n := l.Weights[i].Len(); int64(n) != slot.Count {
			return fmt.Errorf("its %s tensor has %s, but its parameters call for %d", slot.Name, counted(n, "element"), slot.Count)
		}
	}
	return nil
}

// A remainder is the end of a weight file that was not divided into tensors.
type remainder struct {
	data []byte
	// owners are the layers that share the bytes, starting with one of an
	// unknown type. If there are none, the bytes are just left over.
	owners []owner
}

type owner struct {
	layer *Layer
	slots []Slot
}

// mayReadWeights reports whether the layer takes a part of the weight file.
func (l *Layer) mayReadWeights() bool { return !l.class.Builtin() || len(l.Slots()) > 0 }

// divide returns the layers that have weights of their own, and the bytes that
// follow them. It fails if those bytes no longer fit the layers that share them.
func (n *Net) divide() (own []*Layer, rest []byte, err error) {
	owners := n.rest.owners
	if len(owners) == 0 {
		return n.Layers, n.rest.data, nil
	}
	sharing := make(map[*Layer]bool, len(owners))
	for _, o := range owners {
		sharing[o.layer] = true
	}
	first := slices.IndexFunc(n.Layers, func(l *Layer) bool { return sharing[l] })
	if first < 0 {
		return n.Layers, nil, nil
	}
	readers := slices.DeleteFunc(slices.Clone(n.Layers[first:]), func(l *Layer) bool {
		return !sharing[l] && len(l.Weights) == 0 && len(l.Slots()) == 0
	})
	if !slices.EqualFunc(readers, owners, func(l *Layer, o owner) bool {
		return l == o.layer && len(l.Weights) == 0 && slices.Equal(l.Slots(), o.slots)
	}) {
		return n.Layers[:first], nil, fmt.Errorf("the weights from layer %s on are one block, since its type is unknown: "+
			"the layers that read them cannot be added to, resized, reordered or partly removed", quote(owners[0].layer.Name))
	}
	return n.Layers[:first], n.rest.data, nil
}

// ReadWeights is [Net.ParseWeights] for a stream.
func (n *Net) ReadWeights(env *work.Env, r io.Reader) error {
	data, err := readAll(env, r, math.MaxInt)
	if err != nil {
		return err
	}
	return n.ParseWeights(env, data)
}

// ParseWeights divides a weight file among the layers, which keep parts of data.
//
// Missing bytes are an error, and leave n as it was. Bytes that are left over
// are kept. If a layer of an unknown type may have read them, there is no
// telling where any tensor starts from that layer on: those layers get no
// Weights, and their part of the file is written back whole.
func (n *Net) ParseWeights(env *work.Env, data []byte) error {
	if bytes.HasPrefix(data, []byte(binaryMagic)) || bytes.HasPrefix(data, []byte(textMagic)) {
		return errors.New("not a weight file: it appears to be a graph")
	}
	weights := make([][]*Weight, len(n.Layers))
	at, unknown, unknownAt := 0, -1, 0
	// astray is set by what looks like a table after an unknown layer. Tables
	// are rare, and any four bytes read in the wrong place pass for the tag of one.
	astray := false
	var failure error
	for i := 0; i < len(n.Layers) && failure == nil; i++ {
		l := n.Layers[i]
		if unknown < 0 && !l.class.Builtin() {
			unknown, unknownAt = i, at
		}
		for _, slot := range l.declaredSlots() {
			s, err := cut(data[at:], slot)
			astray = astray || unknown >= 0 && s.encoding == Table
			if err != nil {
				failure = &Error{Offset: at, Layer: l.Name, Err: err}
				break
			}
			weights[i] = append(weights[i], &Weight{Encoding: s.encoding, source: s})
			at += len(s.data)
		}
		if err := env.Err(); err != nil {
			return err
		}
	}
	if failure != nil && !astray {
		return failure
	}
	n.weighed, n.rest = true, remainder{data: data[at:]}
	opaque := unknown >= 0 && (failure != nil || at < len(data))
	if opaque {
		n.rest.data = data[unknownAt:]
		clear(weights[unknown:])
	}
	for i, l := range n.Layers {
		if l.Weights = weights[i]; opaque && i >= unknown && l.mayReadWeights() {
			n.rest.owners = append(n.rest.owners, owner{l, l.Slots()})
		}
	}
	return nil
}

// cut returns the tensor at the start of data.
func cut(data []byte, slot Slot) (s stored, err error) {
	if slot.Count < 0 {
		return s, fmt.Errorf("its parameters give its %s tensor %d elements", slot.Name, slot.Count)
	}
	if slot.Tagged {
		if s.encoding = FP32; len(data) >= 4 {
			s.encoding = encodingOfTag(wordAt(data, 0))
		}
	}
	size := s.encoding.size(slot.Count)
	if missing := size - int64(len(data)); missing > 0 {
		return s, fmt.Errorf("%w: %s missing, as its %s tensor (%d x %s) takes %d and the file has %d left",
			io.ErrUnexpectedEOF, counted(missing, "byte"), slot.Name, slot.Count, s.encoding, size, len(data))
	}
	s.count, s.data = int(slot.Count), data[:size:size]
	return s, nil
}

// WriteWeights writes the weight file. Each layer must have the tensors that
// its parameters call for.
func (n *Net) WriteWeights(env *work.Env, w io.Writer) error {
	layers, rest, err := n.divide()
	if err != nil {
		return err
	}
	write := func(data []byte) error {
		for piece := range slices.Chunk(data, 1<<22) {
			if _, err := w.Write(piece); err != nil {
				return err
			}
			if err := env.Err(); err != nil {
				return err
			}
		}
		return nil
	}
	for _, l := range layers {
		if err := l.checkWeights(); err != nil {
			if !n.weighed && len(l.Weights) == 0 {
				err = fmt.Errorf("no weight file was loaded, so %w", err)
			}
			return l.blame(err)
		}
		for i, slot := range l.Slots() {
			s, err := l.Weights[i].encode(env, l.Weights[i].EncodingIn(slot))
			if err != nil {
				return l.blame(fmt.Errorf("its %s tensor: %w", slot.Name, err))
			}
			if err := write(s.data); err != nil {
				return err
			}
		}
	}
	return write(rest)
}

// Convert stores as FP16 or FP32 every tensor of floats whose layer allows a
// choice. Raw and Int8 tensors stay as they are. A tensor that was already
// asked for keeps its precision until it is written. On an error, nothing changes.
func (n *Net) Convert(env *work.Env, to Encoding) error {
	if to != FP16 && to != FP32 {
		return fmt.Errorf("weights convert to fp16 or fp32, not %s", to)
	}
	layers, rest, err := n.divide()
	if err != nil {
		return err
	}
	if len(rest) > 0 && len(n.rest.owners) > 0 {
		return n.rest.owners[0].layer.blame(errors.New("its type is unknown, so the weights from there on cannot be told apart"))
	}
	converted := map[*Weight]stored{}
	for _, l := range layers {
		if err := l.checkWeights(); err != nil {
			return l.blame(err)
		}
		for i, slot := range l.Slots() {
			w := l.Weights[i]
			if from := w.EncodingIn(slot); from != Raw && from != Int8 {
				if converted[w], err = w.encode(env, to); err != nil {
					return l.blame(fmt.Errorf("its %s tensor: %w", slot.Name, err))
				}
			}
		}
	}
	for w, s := range converted {
		w.Encoding, w.source = to, s
	}
	return nil
}
