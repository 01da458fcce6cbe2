package blob

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// The fields of a TensorProto.
const (
	fieldDims    = 1
	fieldType    = 2
	fieldFloats  = 3
	fieldInts    = 4
	fieldBytes   = 5
	fieldStrings = 6
	fieldName    = 7
	fieldDevice  = 8
	fieldDoubles = 9
	fieldLongs   = 10
	fieldSegment = 11
	fieldRaw     = 13
	fieldFormat  = 15
)

// A dataType is one of Caffe2's element types.
type dataType struct {
	code  int
	typ   dataset.Type
	field protowire.Number // that holds the elements
}

const codeUint16 = 8

// dataTypes has the usual code of each type first.
var dataTypes = [...]dataType{
	{1, dataset.Float, fieldFloats}, {2, dataset.Int, fieldInts}, {4, dataset.String, fieldStrings},
	{5, dataset.Bool, fieldInts}, {6, dataset.Byte, fieldInts}, {7, dataset.Char, fieldInts},
	{9, dataset.Short, fieldInts}, {10, dataset.Long, fieldLongs}, {12, dataset.Half, fieldInts},
	{13, dataset.Double, fieldDoubles}, {3, dataset.Byte, fieldBytes}, {codeUint16, dataset.Int, fieldInts},
}

// count returns the product of dims, or -1 if they are not sizes.
func count(dims []int) int {
	n := 1
	for _, size := range dims {
		if size < 0 || size > math.MaxInt/max(n, 1) || len(dims) > tensor.MaxDim {
			return -1
		}
		n *= size
	}
	return n
}

func (t *Tensor) marshal(env *work.Env, name string, named bool) ([]byte, error) {
	n := t.Values.Len() * t.Values.Width()
	if count(t.Dims) != n {
		return nil, fmt.Errorf("%d elements do not have the shape %v", n, t.Dims)
	}
	as := dataTypes[slices.IndexFunc(dataTypes[:], func(d dataType) bool { return d.typ == t.Values.Type() })]
	if t.Uint16 {
		as = dataTypes[len(dataTypes)-1]
	}
	data, err := t.data(env, as, n)
	if err != nil {
		return nil, err
	}
	var out []byte
	for _, size := range t.Dims {
		out = appendInt(out, fieldDims, size)
	}
	out = appendInt(out, fieldType, as.code)
	if as.field < fieldName {
		out, data = append(out, data...), nil
	}
	if named {
		out = appendBytes(out, fieldName, []byte(name))
	}
	out = append(appendBytes(out, fieldDevice, appendInt(nil, 1, 0)), data...)
	out = appendBytes(out, fieldSegment, appendInt(appendInt(nil, 1, 0), 2, n))
	if as.typ == dataset.Float {
		out = appendInt(out, fieldFormat, 0)
	}
	return out, nil
}

// data returns the field or fields that hold the n elements.
func (t *Tensor) data(env *work.Env, as dataType, n int) (data []byte, _ error) {
	values, texts := t.Values, t.Values.Strings()
	// The elements are copied once for each message around them.
	if err := env.Allow(len(values.Bytes())+len(texts.Data())+6*n, 3); err != nil || n == 0 {
		return nil, err
	}
	if t.Uint16 && (values.Type() == dataset.String || values.Type().IsFloat()) {
		return nil, fmt.Errorf("elements of %v cannot be stored as uint16", values.Type())
	}
	if as.field == fieldFloats || as.field == fieldDoubles {
		return appendBytes(nil, as.field, values.Bytes()), nil
	}
	if as.typ == dataset.Half {
		values, _ = dataset.FromBytes(dataset.Short, values.Bytes(), n) // the sizes agree
	}
	for i := range n {
		if i&0xffff == 0 {
			if err := env.Err(); err != nil {
				return nil, err
			}
		}
		if as.typ == dataset.String {
			data = appendBytes(data, as.field, texts.At(i))
			continue
		}
		value := values.At(i).Int()
		if t.Uint16 && value&^0xffff != 0 {
			return nil, fmt.Errorf("%d is not a uint16", value)
		}
		if as.typ == dataset.Half {
			value &= 0xffff
		}
		data = protowire.AppendVarint(data, uint64(value))
	}
	if as.typ == dataset.String {
		return data, nil
	}
	return appendBytes(nil, as.field, data), nil
}

// A segment is a tensor of which Values has only the elements from begin on.
type segment struct {
	Tensor
	begin int
}

func unmarshalSegment(env *work.Env, message []byte) (s segment, err error) {
	numbers := map[protowire.Number][]int64{}
	fields := map[protowire.Number][]byte{}
	var texts utf8buf.Builder
	err = eachField(message, func(number protowire.Number, value []byte) (err error) {
		switch number {
		case fieldDims, fieldType, fieldInts, fieldLongs, fieldFormat:
			numbers[number], err = appendVarints(env, numbers[number], value)
		case fieldFloats, fieldDoubles, fieldBytes, fieldRaw, fieldSegment:
			fields[number], err = grow.Append(env, fields[number], value...)
		case fieldStrings:
			err = texts.Add(env, value)
		}
		return err
	})
	if err == nil {
		err = eachField(fields[fieldSegment], func(number protowire.Number, value []byte) error {
			if begin, _ := protowire.ConsumeVarint(value); number == 1 {
				s.begin = int(begin)
			}
			return nil
		})
	}
	if err != nil {
		return s, err
	}
	for _, size := range numbers[fieldDims][:min(len(numbers[fieldDims]), tensor.MaxDim+1)] {
		s.Dims = append(s.Dims, int(size))
	}
	code := int(append(numbers[fieldType], 1)[0])
	i := slices.IndexFunc(dataTypes[:], func(d dataType) bool { return d.code == code })
	switch {
	case code == 0:
		return s, errors.New("the BlobProto holds packed records or other handles, whose contents Caffe2 never saved")
	case i < 0:
		return s, fmt.Errorf("the BlobProto has the unknown data type %d", code)
	}
	as := dataTypes[i]
	s.Uint16 = code == codeUint16
	switch raw := fields[fieldRaw]; {
	case as.typ == dataset.String:
		s.Values = dataset.FromStrings(texts.Strings())
	case len(raw) > 0:
		s.Values, err = fromRaw(env, as, raw, append(numbers[fieldFormat], 0)[0] == 1)
	case as.field == fieldInts || as.field == fieldLongs:
		s.Values, err = fromIntegers(env, as.typ, numbers[as.field])
	default:
		s.Values, err = dataset.FromBytes(as.typ, fields[as.field], len(fields[as.field])/as.typ.Size())
	}
	return s, err
}

func appendVarints(env *work.Env, dst []int64, packed []byte) (_ []int64, err error) {
	for len(packed) > 0 && err == nil {
		value, n := protowire.ConsumeVarint(packed)
		if n < 0 {
			return nil, fmt.Errorf("corrupt BlobProto: %w", protowire.ParseError(n))
		}
		if dst, err = grow.Append(env, dst, int64(value)); err == nil && len(dst)&0xffff == 0 {
			err = env.Err()
		}
		packed = packed[n:]
	}
	return dst, err
}

func fromIntegers(env *work.Env, typ dataset.Type, values []int64) (dataset.Column, error) {
	if typ != dataset.Half {
		return dataset.FromSlice(values).Convert(env, typ, nil)
	}
	bits := make([]int16, len(values))
	for i, value := range values {
		bits[i] = int16(value)
	}
	return dataset.FromBytes(typ, dataset.FromSlice(bits).Bytes(), len(bits))
}

// fromRaw widens the two sorts of 16-bit element that have no type here.
func fromRaw(env *work.Env, as dataType, raw []byte, bfloat bool) (dataset.Column, error) {
	if (!bfloat || as.typ != dataset.Float) && as.code != codeUint16 {
		return dataset.FromBytes(as.typ, raw, len(raw)/as.typ.Size())
	}
	wide, err := work.Make[byte](env, len(raw)/2*4)
	for i := 0; i < len(wide); i += 4 {
		if as.code == codeUint16 {
			copy(wide[i:], raw[i/2:][:2])
		} else {
			copy(wide[i+2:], raw[i/2:][:2])
		}
	}
	if err != nil {
		return dataset.Column{}, err
	}
	return dataset.FromBytes(as.typ, wide, len(wide)/4)
}

// join makes one tensor of segments that are in order.
func join(env *work.Env, segments []segment) (*Tensor, error) {
	whole, n := segments[0].Tensor, 0
	var parts dataset.TensorVector
	for _, s := range segments {
		if s.begin != n || !slices.Equal(s.Dims, whole.Dims) {
			return nil, fmt.Errorf("the segments of a tensor of shape %v do not join at element %d: give them all", whole.Dims, n+1)
		}
		if n += s.Values.Len(); len(segments) > 1 {
			if err := parts.Append(env, s.Values); err != nil {
				return nil, err
			}
		}
	}
	if count(whole.Dims) != n {
		return nil, fmt.Errorf("a tensor of shape %v has %d elements in the BlobProto: if it is in segments, give them all", whole.Dims, n)
	}
	var err error
	if len(segments) > 1 {
		whole.Values, err = parts.Concat(env)
	}
	return &whole, err
}
