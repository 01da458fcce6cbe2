package blob

import (
	"bytes"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	. "github.com/wicklua/wick/core/internal/testkit"
)

func samples() (all [][]byte) {
	for typ := range dataset.String + 1 {
		values := Must(dataset.FromSlice([]int32{1, 0}).Convert(nil, typ, nil))
		all = append(all, Must(Blob{Name: "b", Tensor: &Tensor{Dims: []int{2, 1}, Values: values}}.Marshal(nil)))
	}
	return append(all, Must(Blob{Cursor: &Cursor{Fields: []string{"x:lengths", "x:values"}, Offsets: []int{3, 5}}}.Marshal(nil)))
}

func TestRoundTripAndPrefixes(t *testing.T) {
	for _, message := range samples() {
		b := Must(Unmarshal(nil, message))
		if again := Must(b.Marshal(nil)); !bytes.Equal(again, message) {
			t.Errorf("%x came back as %x", message, again)
		}
		for n := range message {
			if _, err := Unmarshal(nil, message[:n]); err == nil {
				t.Errorf("%d bytes of %x were read", n, message)
			}
		}
	}
}

func TestSegments(t *testing.T) {
	segment := func(begin int, values ...int) []byte {
		tensor := appendInt(appendInt(nil, fieldDims, 3), fieldType, 10)
		for _, value := range values { // not packed, which a reader must take too
			tensor = appendInt(tensor, fieldLongs, value)
		}
		tensor = appendBytes(tensor, fieldSegment, appendInt(appendInt(nil, 1, begin), 2, begin+len(values)))
		return appendBytes(appendBytes(nil, blobType, []byte(typeTensor)), blobTensor, tensor)
	}
	if got := DescribeColumn(Must(Unmarshal(nil, segment(2, -9), segment(0, 7, 8))).Tensor.Values); got != "Long [7 8 -9]" {
		t.Errorf("got %s", got)
	}
	for _, incomplete := range [][][]byte{{segment(0, 7, 8)}, {segment(2, 9)}, {segment(0, 7, 8), segment(0, 7)}} {
		if _, err := Unmarshal(nil, incomplete...); err == nil {
			t.Errorf("%x was read", incomplete)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	for _, message := range samples() {
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		b, err := Unmarshal(nil, message)
		if err == nil {
			message, err = b.Marshal(nil)
		}
		if err != nil {
			return
		}
		if again := Must(Must(Unmarshal(nil, message)).Marshal(nil)); !bytes.Equal(again, message) {
			t.Errorf("%x came back as %x", message, again)
		}
	})
}
