package t7

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"unsafe"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A Writer writes the numbers, strings and headers that values are made of. It
// buffers until [Writer.Flush], and belongs to one goroutine.
type Writer struct {
	// Format may be changed between calls.
	Format Format

	nesting
	env    *work.Env
	sink   io.Writer
	buffer []byte
	longs  []int // room for a tensor's sizes
}

// NewWriter returns a Writer to sink.
func NewWriter(env *work.Env, sink io.Writer) *Writer {
	return &Writer{env: env, sink: sink}
}

// Env returns the allowance that the Writer was given.
func (w *Writer) Env() *work.Env { return w.env }

// Buffered returns how many bytes are waiting for Flush.
func (w *Writer) Buffered() int { return len(w.buffer) }

// Flush passes on what is buffered. After an error that data is lost.
func (w *Writer) Flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	_, err := w.sink.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

// spill flushes a full buffer.
func (w *Writer) spill() error {
	if len(w.buffer) < bufferSize {
		return nil
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return w.env.Err()
}

// Write writes raw bytes, as [io.Writer] says.
func (w *Writer) Write(p []byte) (int, error) {
	if len(p) < bufferSize {
		w.buffer = append(w.buffer, p...)
		return len(p), w.spill()
	}
	done, err := 0, w.Flush()
	for err == nil && done < len(p) {
		var n int
		n, err = w.sink.Write(p[done:min(done+pieceSize, len(p))])
		if done += n; err == nil {
			err = w.env.Err()
		}
	}
	return done, err
}

func (w *Writer) writeWord32(word uint32) error {
	if w.Format.BigEndian {
		word = bits.ReverseBytes32(word)
	}
	w.buffer = binary.LittleEndian.AppendUint32(w.buffer, word)
	return w.spill()
}

func (w *Writer) writeWord64(word uint64) error {
	if w.Format.BigEndian {
		word = bits.ReverseBytes64(word)
	}
	w.buffer = binary.LittleEndian.AppendUint64(w.buffer, word)
	return w.spill()
}

// endText finishes a lone text number, which has been appended to the buffer.
func (w *Writer) endText(buffer []byte) error {
	if w.buffer = buffer; !w.Format.NoSpacing {
		w.buffer = append(w.buffer, '\n')
	}
	return w.spill()
}

// WriteInt writes a 32-bit integer.
func (w *Writer) WriteInt(n int32) error {
	if w.Format.ASCII {
		return w.WriteLong(int64(n))
	}
	return w.writeWord32(uint32(n))
}

// WriteLong writes a long, and fails if it does not fit the Format's width.
func (w *Writer) WriteLong(n int64) error {
	switch {
	case w.Format.ASCII:
		return w.endText(strconv.AppendInt(w.buffer, n, 10))
	case !w.Format.Long32:
		return w.writeWord64(uint64(n))
	case n != int64(int32(n)):
		return fmt.Errorf("%d does not fit in a 4-byte long", n)
	default:
		return w.writeWord32(uint32(n))
	}
}

// WriteDouble writes a float64.
func (w *Writer) WriteDouble(f float64) error {
	if w.Format.ASCII {
		return w.endText(appendReal(w.buffer, f, doubleDigits))
	}
	return w.writeWord64(math.Float64bits(f))
}

// WriteElements writes data, which is the memory of elements of the given
// type, such as a storage's.
func (w *Writer) WriteElements(typ tensor.Type, data []byte) (err error) {
	switch {
	case len(data) == 0:
	case w.Format.ASCII:
		err = w.writeText(typ, data)
	case typ == tensor.Long && w.Format.Long32:
		for i := 0; i < len(data) && err == nil; i += typ.Size() {
			err = w.WriteLong(int64(binary.NativeEndian.Uint64(data[i:])))
		}
	case w.Format.swapped():
		for piece := range slices.Chunk(data, bufferSize) {
			w.buffer = append(w.buffer, piece...)
			reverseEach(w.buffer[len(w.buffer)-len(piece):], typ.Size())
			if err = w.spill(); err != nil {
				break
			}
		}
	default:
		_, err = w.Write(data)
	}
	return err
}

// WriteLength writes the int that gives the pairs of a table or the bytes of a
// string, and fails if n does not fit in one.
func (w *Writer) WriteLength(n int) error {
	if n > math.MaxInt32 {
		return fmt.Errorf("a string or table of length %d is too long for the format", n)
	}
	return w.WriteInt(int32(n))
}

// WriteString writes a length and the bytes of s.
func (w *Writer) WriteString(s string) error {
	if err := w.WriteLength(len(s)); err != nil {
		return err
	}
	return w.WriteElements(tensor.Char, unsafe.Slice(unsafe.StringData(s), len(s)))
}

// WriteScalar writes nil, a boolean, a number or a string, with its tag.
func (w *Writer) WriteScalar(v elem.Value) error {
	if v.Kind() == elem.ObjectKind {
		return &elem.TypeError{Want: "a scalar", Got: v.TypeName()}
	}
	tags := [...]Tag{elem.NilKind: TagNil, elem.BoolKind: TagBoolean, elem.NumberKind: TagNumber, elem.StringKind: TagString}
	err := w.WriteInt(int32(tags[v.Kind()]))
	switch {
	case err != nil || v.IsNil():
		return err
	case v.Kind() == elem.NumberKind:
		return w.WriteDouble(v.Number())
	case v.Kind() == elem.StringKind:
		return w.WriteString(v.Text())
	case v.Bool():
		return w.WriteInt(1)
	default:
		return w.WriteInt(0)
	}
}

// WriteHead starts a table, an object or a function. If the index has been
// written before, that is the whole value.
func (w *Writer) WriteHead(tag Tag, index int32) error {
	if err := w.WriteInt(int32(tag)); err != nil || tag == TagOldestFunction {
		return err
	}
	return w.WriteInt(index)
}

// WriteClass writes the class and version that follow a new object's head.
func (w *Writer) WriteClass(class string, version int) error {
	label := "V 1" // nearly every object's, and worth not building each time
	if version != 1 {
		label = "V " + strconv.Itoa(version)
	}
	if err := w.WriteString(label); err != nil {
		return err
	}
	return w.WriteString(class)
}
