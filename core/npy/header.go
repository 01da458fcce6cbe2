package npy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wicklua/wick/core/internal/rawarray"
	"github.com/wicklua/wick/core/tensor"
)

// descriptors are NumPy's names for the element types, after a byte order.
var descriptors = [tensor.NumTypes]string{
	tensor.Byte: "|u1", tensor.Char: "|i1", tensor.Short: "<i2", tensor.Int: "<i4", tensor.Long: "<i8",
	tensor.Half: "<f2", tensor.Float: "<f4", tensor.Double: "<f8",
}

func formatHeader(t *tensor.Tensor) string {
	shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(rawarray.Shape(t)), "[]"), " ", ", ")
	if t.Dim() <= 1 {
		shape += ","
	}
	return fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descriptors[t.Type()], shape)
}

// A literal is what is left to read of a header, which is a Python dictionary:
//
//	{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
// Writers other than NumPy vary its spaces, quotes, commas and order.
type literal struct{ rest string }

// accept consumes the token if it comes next.
func (l *literal) accept(token string) (found bool) {
	l.rest, found = strings.CutPrefix(strings.TrimSpace(l.rest), token)
	return found
}

func (l *literal) quoted() (text string, ok bool) {
	for _, quote := range []string{"'", `"`} {
		if l.accept(quote) {
			text, l.rest, ok = strings.Cut(l.rest, quote)
			break
		}
	}
	return text, ok
}

// sizes reads a tuple of integers, which Python 2 may have ended with an L.
func (l *literal) sizes() (sizes []int, ok bool) {
	if !l.accept("(") {
		return nil, false
	}
	inside, rest, ok := strings.Cut(l.rest, ")")
	l.rest = rest
	for word := range strings.FieldsSeq(strings.ReplaceAll(inside, ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(word, "L"))
		if err != nil {
			return nil, false
		}
		sizes = append(sizes, n)
	}
	return sizes, ok
}

// A header describes an array, but for the Encoding that its descriptor names.
type header struct {
	rawarray.Array
	descriptor string
}

func parseHeader(text string) (array header, err error) {
	var keys []string
	l := literal{text}
	ok := l.accept("{")
	for ok && !l.accept("}") {
		key, _ := l.quoted()
		switch keys = append(keys, key); {
		case !l.accept(":"):
			ok = false
		case key == "descr" && l.accept("["):
			return array, unsupported("records")
		case key == "descr":
			array.descriptor, ok = l.quoted()
		case key == "fortran_order":
			array.ColumnMajor = l.accept("True")
			ok = array.ColumnMajor || l.accept("False")
		case key == "shape":
			array.Shape, ok = l.sizes()
		}
		l.accept(",")
	}
	slices.Sort(keys)
	if !ok || !slices.Equal(keys, []string{"descr", "fortran_order", "shape"}) {
		return array, fmt.Errorf("corrupt header: %.200q", strings.TrimSpace(text))
	}
	array.BigEndian = strings.HasPrefix(array.descriptor, ">")
	return array, nil
}

func encodingOf(descriptor string) (rawarray.Encoding, error) {
	code := strings.TrimLeft(descriptor, "<>|=")
	for typ := range tensor.NumTypes {
		if code == descriptors[typ][1:] {
			return rawarray.Native(typ), nil
		}
	}
	switch code {
	case "b1", "?":
		return rawarray.Bool, nil
	case "u2":
		return rawarray.Uint16, nil
	case "u4":
		return rawarray.Uint32, nil
	case "u8":
		return rawarray.Uint64, nil
	}
	what := map[string]string{
		"O": "pickled Python objects", "c": "complex numbers", "S": "strings", "U": "strings",
		"M": "dates", "m": "durations", "f": "long doubles", "V": "untyped bytes",
	}[code[:min(1, len(code))]]
	return rawarray.Encoding{}, unsupported(strings.TrimSpace(fmt.Sprintf("%s (dtype %.20q)", what, descriptor)))
}

func unsupported(what string) error {
	return fmt.Errorf("%w: a tensor cannot hold an array of %s", tensor.ErrType, what)
}
