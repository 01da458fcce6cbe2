package utf8buf

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
)

func layoutOf(data string, offsets ...int64) []byte {
	header, _ := binary.Append(nil, binary.LittleEndian, offsets)
	return append(header, data...)
}

func TestBytesAreND4JsLayout(t *testing.T) {
	want := layoutOf("a\xc3\xa9", 0, 1, 1, 3)
	got, err := pack(t, "before", "a", "", "é", "after").Slice(1, 4).Bytes(nil)
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got % x, %v", got, err)
	}
	back, err := FromBytes(nil, got, 3)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, back, "a", "", "é")
	for n := range got {
		if _, err := FromBytes(nil, got[:n], 3); err == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
	if empty, _ := (Strings{}).Bytes(nil); !bytes.Equal(empty, layoutOf("", 0)) {
		t.Errorf("no strings give % x", empty)
	}
}

func TestFromBytesChecksTheHeader(t *testing.T) {
	for _, c := range []struct {
		layout []byte
		n      int
		want   string
	}{
		{layoutOf("ab", 0, 2), -1, "invalid count"},
		{layoutOf("ab", 0, 2), 1 << 61, "does not fit"},
		{layoutOf("ab", 1, 2), 1, "starts at 1"},
		{layoutOf("ab", 0, 2, 1), 2, "decreases at string 2"},
		{layoutOf("ab", 0, -1), 1, "decreases at string 1"},
		{layoutOf("ab", 0, 3), 1, "ends at byte 3"},
	} {
		if _, err := FromBytes(nil, c.layout, c.n); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzFromBytes(f *testing.F) {
	f.Add(layoutOf("a\xc3\xa9", 0, 1, 1, 3), 3)
	f.Fuzz(func(t *testing.T, layout []byte, n int) {
		s, err := FromBytes(nil, layout, n)
		if err != nil {
			return
		}
		again, _ := pack(t, unpack(s)...).Bytes(nil)
		if !bytes.HasPrefix(layout, again) {
			t.Errorf("% x came back as % x", layout, again)
		}
	})
}
