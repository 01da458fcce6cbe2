package onnx

import (
	"encoding/binary"
	"io"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/wicklua/wick/core/param/internal/graph"
	"github.com/wicklua/wick/core/work"
)

// The numbers of fields and of enumerated values in this file are those of onnx.proto.

// A message is fields in protobuf's encoding. Its methods add one.
type message []byte

func (m message) int(field protowire.Number, n int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(n))
}

func (m message) text(field protowire.Number, s string) message {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), s)
}

func (m message) child(field protowire.Number, child message) message {
	return append(m.header(field, len(child)), child...)
}

// header starts a field whose n bytes follow.
func (m message) header(field protowire.Number, n int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.BytesType), uint64(n))
}

// The types of a tensor's elements.
const (
	typeFloat = 1
	typeInt64 = 7
)

// An attribute is an AttributeProto.
type attribute message

func newAttribute(name string, kind int) message { return message(nil).text(1, name).int(20, kind) }

func floatAttr(name string, f float32) attribute {
	return protowire.AppendFixed32(protowire.AppendTag(newAttribute(name, 1), 2, protowire.Fixed32Type), math.Float32bits(f))
}

func intAttr(name string, n int) attribute { return attribute(newAttribute(name, 2).int(3, n)) }

func textAttr(name, s string) attribute { return attribute(newAttribute(name, 3).text(4, s)) }

func intsAttr(name string, list ...int) attribute {
	m := newAttribute(name, 7)
	for _, n := range list {
		m = m.int(8, n)
	}
	return attribute(m)
}

func nodeProto(opType, output string, inputs []string, attributes []attribute) (m message) {
	for _, input := range inputs {
		m = m.text(1, input)
	}
	m = m.text(2, output).text(3, output).text(4, opType)
	for _, a := range attributes {
		m = m.child(5, message(a))
	}
	return m
}

// tensorHead is a TensorProto but for the bytes of its elements, which must follow.
func tensorHead(name string, elementType, bytes int, sizes []int) (m message) {
	for _, size := range sizes {
		m = m.int(1, size)
	}
	return m.int(2, elementType).text(8, name).header(9, bytes)
}

// valueInfo describes a batch of any size.
func valueInfo(name string, sample graph.Shape) message {
	shape := message(nil).child(1, message(nil).text(2, "batch"))
	for _, size := range sample {
		shape = shape.child(1, message(nil).int(1, size))
	}
	return message(nil).text(1, name).child(2, message(nil).child(1, message(nil).int(1, typeFloat).child(2, shape)))
}

// The fields of a GraphProto.
const (
	graphNode        = 1
	graphName        = 2
	graphInitializer = 5
	graphInput       = 11
	graphOutput      = 12
)

// modelHead is a ModelProto but for the bytes of its graph, which must follow.
func modelHead(graphBytes int) message {
	const irVersion, opset = 8, 17
	return message(nil).int(1, irVersion).text(2, "wick").child(8, message(nil).int(2, opset)).header(7, graphBytes)
}

// A piece of a file is some fields, and then weights, which are not copied until they are written.
type piece struct {
	head   message
	floats []float32
}

func (p piece) write(env *work.Env, w io.Writer) error {
	const most = 1 << 16
	bytes := p.head
	for rest := p.floats; ; bytes = bytes[:0] {
		n := min(len(rest), most)
		for _, f := range rest[:n] {
			bytes = binary.LittleEndian.AppendUint32(bytes, math.Float32bits(f))
		}
		if _, err := w.Write(bytes); err != nil {
			return err
		}
		if rest = rest[n:]; len(rest) == 0 || env.Err() != nil {
			return env.Err()
		}
	}
}
