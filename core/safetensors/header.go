package safetensors

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/wicklua/wick/core/internal/rawarray"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

var dtypes = [tensor.NumTypes]string{
	tensor.Byte: "U8", tensor.Char: "I8", tensor.Short: "I16", tensor.Int: "I32", tensor.Long: "I64",
	tensor.Half: "F16", tensor.Float: "F32", tensor.Double: "F64",
}

var widened = map[string]rawarray.Encoding{
	"BOOL": rawarray.Bool, "U16": rawarray.Uint16, "U32": rawarray.Uint32, "U64": rawarray.Uint64,
	"BF16": rawarray.Bfloat16, "F8_E5M2": rawarray.Float8E5M2, "F8_E4M3": rawarray.Float8E4M3,
}

// A description is what the header says of one tensor.
type description struct {
	DType   string  `json:"dtype"`
	Shape   []int   `json:"shape"`
	Offsets []int64 `json:"data_offsets"`
}

// An entry is a description that agrees with itself.
type entry struct {
	name       string
	array      rawarray.Array
	start, end int64
}

// parseHeader returns the entries in the order of their data. It reads a member
// at a time, since a map would hide a name that comes twice.
func parseHeader(env *work.Env, text []byte) (entries []entry, metadata map[string]string, _ error) {
	decoder, seen := json.NewDecoder(bytes.NewReader(text)), make(map[string]bool)
	if first, _ := decoder.Token(); first != json.Delim('{') || !json.Valid(text) {
		return nil, nil, fmt.Errorf("corrupt: the header is not a JSON object: %.40q", text)
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err = cmp.Or(err, env.Err()); err != nil {
			return nil, nil, err
		}
		name, _ := key.(string)
		switch {
		case seen[name]:
			err = errors.New("corrupt: the name comes twice")
		case name == metadataKey:
			err = decoder.Decode(&metadata)
		default:
			entries = append(entries, entry{name: name})
			err = entries[len(entries)-1].decode(decoder)
		}
		if seen[name] = true; err != nil {
			return nil, nil, fmt.Errorf("%.100q in the header: %w", name, err)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	return entries, metadata, nil
}

func (e *entry) decode(decoder *json.Decoder) error {
	var d description
	if err := decoder.Decode(&d); err != nil {
		return fmt.Errorf("corrupt: %w", err)
	}
	if d.Shape == nil || len(d.Offsets) != 2 || slices.Min(d.Offsets) < 0 {
		return errors.New("corrupt: a tensor needs a shape, and two offsets that are not negative")
	}
	encoding, known := widened[d.DType]
	if typ := slices.Index(dtypes[:], d.DType); typ >= 0 {
		encoding = rawarray.Native(tensor.Type(typ))
	} else if !known {
		return fmt.Errorf("%w: a tensor cannot hold the dtype %.20q", tensor.ErrType, d.DType)
	}
	e.array, e.start, e.end = rawarray.Array{Encoding: encoding, Shape: d.Shape}, d.Offsets[0], d.Offsets[1]
	length, err := e.array.Bytes()
	if err == nil && length != e.end-e.start {
		return fmt.Errorf("corrupt: %s of shape %v takes %d bytes, but its offsets are %v", d.DType, d.Shape, length, d.Offsets)
	}
	return err
}

// checkLayout checks that the entries lie end to end, and fill the data.
func checkLayout(entries []entry, size int64) error {
	end := int64(0)
	for _, e := range entries {
		if e.start != end {
			return fmt.Errorf("corrupt: tensor %.100q starts at byte %d of the data, where %d was next", e.name, e.start, end)
		}
		if end = e.end; end > size {
			return rawarray.Truncated(fmt.Sprintf("tensor %.100q", e.name), uint64(e.end-e.start), size-e.start)
		}
	}
	if end < size {
		return fmt.Errorf("corrupt: %d bytes follow the last tensor", size-end)
	}
	return nil
}
