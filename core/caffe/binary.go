package caffe

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/wicklua/wick/core/internal/rawarray"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// readBinary reads a .caffemodel of the given size. Weights go straight from
// the file to their tensors.
func readBinary(env *work.Env, r io.ReaderAt, size int64) (*Net, error) {
	const oldLayers, newLayers = 2, 100
	d, net := &decoder{env: env, file: r, size: size}, new(Net)
	err := d.each(item{end: size, typ: protowire.BytesType}, func(it item) error {
		if it.number != oldLayers && it.number != newLayers {
			return nil
		}
		layer, fields := Layer{Fields: map[string][]string{}}, newLayer
		if it.number == oldLayers {
			net.Old, fields = true, oldLayer
		}
		if err := errors.Join(d.spend(256), d.message(it, fields, "", &layer)); err != nil {
			return err
		}
		net.Layers = append(net.Layers, layer)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return net, nil
}

type decoder struct {
	env      *work.Env
	file     io.ReaderAt
	size     int64
	window   []byte // of the file
	windowAt int64
	spent    int // on all but the weights
}

// An item is one field in the file.
type item struct {
	number     protowire.Number
	typ        protowire.Type
	value      uint64 // of a number
	start, end int64  // of anything else
}

func damaged(offset int64, format string, args ...any) error {
	return fmt.Errorf("damaged, or not a .caffemodel: at byte %d: %s", offset, fmt.Sprintf(format, args...))
}

// spend counts memory that a few bytes of the file can ask for again and again.
func (d *decoder) spend(bytes int) error {
	const most = 64 << 20
	if d.spent += bytes; d.spent > most {
		return fmt.Errorf("the layers' settings take more than %d bytes", most)
	}
	return nil
}

// peek returns the bytes from start on: enough for a tag and a number, unless end comes first.
func (d *decoder) peek(start, end int64) ([]byte, error) {
	end = min(end, start+20)
	if start < d.windowAt || end > d.windowAt+int64(len(d.window)) {
		d.window, d.windowAt = slices.Grow(d.window[:0], 4096)[:min(4096, d.size-start)], start
		if n, err := d.file.ReadAt(d.window, start); n < len(d.window) {
			return nil, err
		}
		if err := d.env.Err(); err != nil {
			return nil, err
		}
	}
	return d.window[start-d.windowAt : end-d.windowAt], nil
}

// each visits the fields of a message.
func (d *decoder) each(message item, visit func(item) error) error {
	if message.typ != protowire.BytesType {
		return damaged(message.start, "field %d is a number", message.number)
	}
	for at := message.start; at < message.end; {
		data, err := d.peek(at, message.end)
		if err != nil {
			return err
		}
		number, typ, tagSize := protowire.ConsumeTag(data)
		if tagSize < 0 {
			return damaged(at, "expected a field")
		}
		it, n := item{number: number, typ: typ, start: at + int64(tagSize)}, -1
		switch data = data[tagSize:]; typ {
		case protowire.VarintType, protowire.BytesType:
			it.value, n = protowire.ConsumeVarint(data)
		case protowire.Fixed32Type:
			var bits uint32
			bits, n = protowire.ConsumeFixed32(data)
			it.value = uint64(bits)
		case protowire.Fixed64Type:
			it.value, n = protowire.ConsumeFixed64(data)
		}
		if it.end = it.start + int64(n); n < 0 {
			return damaged(at, "expected a field")
		}
		if typ == protowire.BytesType {
			if it.value > uint64(message.end-it.end) {
				return damaged(at, "a field has %d bytes, and only %d are left", it.value, message.end-it.end)
			}
			it.start, it.end = it.end, it.end+int64(it.value)
		}
		if err := visit(it); err != nil {
			return err
		}
		at = it.end
	}
	return nil
}

func (d *decoder) bytes(it item) ([]byte, error) {
	if err := d.spend(int(it.end - it.start)); err != nil {
		return nil, err
	}
	data := make([]byte, it.end-it.start)
	if n, err := d.file.ReadAt(data, it.start); n < len(data) {
		return nil, err
	}
	return data, nil
}

// integers returns the value of a field, or its values if they are packed.
func (d *decoder) integers(it item) (values []uint64, err error) {
	if it.typ != protowire.BytesType {
		return []uint64{it.value}, d.spend(32)
	}
	data, err := d.bytes(it)
	for len(data) > 0 && err == nil {
		value, n := protowire.ConsumeVarint(data)
		if n < 0 {
			return nil, damaged(it.start, "expected numbers")
		}
		values, data, err = append(values, value), data[n:], d.spend(32)
	}
	return values, err
}

// message adds the fields that a schema lists to a layer.
func (d *decoder) message(message item, fields schema, prefix string, layer *Layer) error {
	return d.each(message, func(it item) error {
		f, known := fields[it.number]
		add := func(value string) { layer.Fields[prefix+f.name] = append(layer.Fields[prefix+f.name], value) }
		if !known {
			return nil
		}
		switch f.kind {
		case nested:
			return d.message(it, f.message, f.name+".", layer)
		case blob:
			t, err := d.blob(it)
			layer.Blobs = append(layer.Blobs, t)
			return err
		case oldestLayer:
			return errors.New("its layers are in the format of 2013; Caffe's upgrade_net_proto_binary converts it")
		case text:
			data, err := d.bytes(it)
			add(string(data))
			return errors.Join(err, d.spend(32))
		case float:
			add(strconv.FormatFloat(float64(math.Float32frombits(uint32(it.value))), 'g', -1, 32))
			return d.spend(32)
		}
		values, err := d.integers(it)
		for _, value := range values {
			add(f.spell(value))
		}
		return err
	})
}

// blob reads a tensor. Its numbers may be in any count of runs, so they are counted first.
func (d *decoder) blob(message item) (*tensor.Tensor, error) {
	const floats, newShape, doubles = 5, 7, 8
	var shape []int
	oldShape, lengths := make([]int, 4), map[protowire.Number]int64{}
	err := d.each(message, func(it item) error {
		switch it.number {
		case 1, 2, 3, 4:
			oldShape[it.number-1] = int(it.value)
		case floats, doubles:
			lengths[it.number] += it.end - it.start
		case newShape:
			shape = []int{}
			return d.each(it, func(it item) error {
				sizes, err := d.integers(it)
				for _, size := range sizes {
					shape = append(shape, int(size))
				}
				return err
			})
		}
		return nil
	})
	if err = errors.Join(err, d.spend(256)); err != nil {
		return nil, err
	}
	if shape == nil {
		shape = oldShape
	}
	typ, number := tensor.Float, protowire.Number(floats)
	if lengths[doubles] > 0 {
		typ, number = tensor.Double, doubles
	}
	if needed, err := (rawarray.Array{Encoding: rawarray.Native(typ), Shape: shape}).Bytes(); err != nil || needed != lengths[number] {
		return nil, damaged(message.start, "weights of the shape %v have %d bytes", shape[:min(len(shape), 8)], lengths[number])
	} else if needed == 0 {
		return tensor.Empty(tensor.Float), nil
	}
	if len(shape) == 0 {
		shape = []int{1}
	}
	t, err := tensor.New(d.env, typ, shape...)
	if err != nil {
		return nil, err
	}
	memory := t.Storage().Bytes()
	err = d.each(message, func(it item) error {
		if it.number != number {
			return nil
		}
		run := memory[:min(int(it.end-it.start), len(memory))]
		if memory = memory[len(run):]; it.typ != protowire.BytesType {
			copy(run, d.window[it.start-d.windowAt:])
		} else if n, err := d.file.ReadAt(run, it.start); n < len(run) {
			return err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return tensor.Convert(d.env, t, tensor.Float)
}
