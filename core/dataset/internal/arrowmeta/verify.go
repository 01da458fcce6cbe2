package arrowmeta

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/wicklua/wick/core/dataset"
)

// MaxMetadata is the most bytes in the metadata of one message, or in a footer.
const MaxMetadata = 64 << 20

// ErrTruncated is the cause when a length reaches past the end of a file.
var ErrTruncated = errors.New("truncated, or corrupt: it ends too soon")

// ErrMismatch stands for whatever the Arrow library finds wrong with a file,
// which it would tell in terms of its own code.
var ErrMismatch = errors.New("corrupt: its metadata does not match its contents")

// A fault is what the verifier panics with.
type fault string

// Guard runs work that meets the bytes of a file in the Arrow library, which
// panics on most faults in them.
func Guard(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fault:
			err = fmt.Errorf("corrupt: %s", cause)
		default:
			err = ErrMismatch
		}
	}()
	return work()
}

// The slots of the tables in Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageKind, messageHeader, messageBody, messagePairs = 6, 8, 10, 12
	schemaFields, schemaPairs                             = 6, 8
	fieldName, fieldKind, fieldType                       = 4, 8, 10
	fieldChildren, fieldPairs                             = 14, 16
	fieldDictionary, dictionaryID                         = 12, 4
	timestampZone                                         = 6
	pairKey, pairValue                                    = 4, 6
	dictionaryData                                        = 6
	batchLength, batchBuffers, batchVariadic              = 4, 8, 12
	footerSchema, footerDictionaries                      = 6, 8
	footerBatches, footerPairs                            = 10, 12

	kindSchema, kindDictionary, kindBatch = 1, 2, 3
	kindBinaryView, kindStringView        = 23, 24
	kindTimestamp                         = 10
	blockBytes                            = 24
)

// A verifier walks metadata before the library does, which allocates whatever a
// length says and recurses as deep as it is led. Neither can be recovered from.
// It panics on a fault, as the flatbuffers under it do.
type verifier struct {
	budget int // tables may share their parts, so the walk is not bounded by the bytes
}

// A layout is what the checks of a batch need to know of the schema before it:
// how many arrays of views there are. The library reads a count of buffers for
// each, from whatever follows a list of them that is too short.
type layout struct {
	views        int
	dictionaries map[int64]int // by their ids; nil until there has been a schema
}

func newVerifier(metadata []byte) (*verifier, *flatbuffers.Table) {
	return &verifier{4 * len(metadata)}, &flatbuffers.Table{Bytes: metadata, Pos: flatbuffers.GetUOffsetT(metadata)}
}

// vector returns where the items of a vector start, and how many there are.
func (v *verifier) vector(t *flatbuffers.Table, slot flatbuffers.VOffsetT, itemBytes int) (start flatbuffers.UOffsetT, n int) {
	at := flatbuffers.UOffsetT(t.Offset(slot))
	if at == 0 {
		return 0, 0
	}
	start, n = t.Vector(at), t.VectorLen(at)
	if v.budget -= n * itemBytes; v.budget < 0 || int(start)+n*itemBytes > len(t.Bytes) {
		panic(fault("a length in the metadata is too large"))
	}
	return start, n
}

func (v *verifier) tables(t *flatbuffers.Table, slot flatbuffers.VOffsetT, visit func(*flatbuffers.Table)) {
	start, n := v.vector(t, slot, 4)
	for i := range flatbuffers.UOffsetT(n) {
		visit(&flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(start + 4*i)})
	}
}

func table(t *flatbuffers.Table, slot flatbuffers.VOffsetT) *flatbuffers.Table {
	at := flatbuffers.UOffsetT(t.Offset(slot))
	if at == 0 {
		panic(fault("a part of the metadata is missing"))
	}
	return &flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + at)}
}

func (v *verifier) pairs(t *flatbuffers.Table, slot flatbuffers.VOffsetT) {
	v.tables(t, slot, func(pair *flatbuffers.Table) {
		v.vector(pair, pairKey, 1)
		v.vector(pair, pairValue, 1)
	})
}

func (v *verifier) fields(t *flatbuffers.Table, slot flatbuffers.VOffsetT, depth int, dictionaries map[int64]int) (views int) {
	v.tables(t, slot, func(field *flatbuffers.Table) {
		if v.budget -= 32; depth > 2*dataset.MaxDepth {
			panic(fault("the fields are nested too deep"))
		}
		v.vector(field, fieldName, 1)
		if field.GetByteSlot(fieldKind, 0) == kindTimestamp {
			v.vector(table(field, fieldType), timestampZone, 1)
		}
		v.pairs(field, fieldPairs)
		own := v.fields(field, fieldChildren, depth+1, dictionaries)
		if kind := field.GetByteSlot(fieldKind, 0); kind == kindBinaryView || kind == kindStringView {
			own++
		}
		if field.Offset(fieldDictionary) == 0 {
			views += own
		} else {
			id := table(field, fieldDictionary).GetInt64Slot(dictionaryID, 0)
			dictionaries[id] = max(dictionaries[id], own)
		}
	})
	return views
}

func (v *verifier) schema(t *flatbuffers.Table, l *layout) {
	if l.dictionaries != nil {
		panic(fault("it has a second schema"))
	}
	l.dictionaries = map[int64]int{}
	l.views = v.fields(t, schemaFields, 0, l.dictionaries)
	v.pairs(t, schemaPairs)
}

func (v *verifier) batch(t *flatbuffers.Table, views int) {
	_, buffers := v.vector(t, batchBuffers, 16)
	start, n := v.vector(t, batchVariadic, 8)
	if n < views {
		panic(fault("a batch does not count the buffers of all its columns"))
	}
	for i := range flatbuffers.UOffsetT(n) {
		if t.GetUint64(start+8*i) > uint64(buffers) {
			panic(fault("a column has more buffers than its batch"))
		}
	}
}

// verifyMessage checks the message at an offset, and returns where the next one
// starts, and its number of records. It returns io.EOF for the marker that ends a stream.
func (l *layout) verifyMessage(file *io.SectionReader, at int64) (next int64, records int, err error) {
	var word [4]byte
	size := int64(-1)
	for i := 0; i < 2 && size == -1; i, at = i+1, at+4 { // since version 0.15, -1 comes first
		if err := readAt(file, word[:], at); err != nil {
			return 0, 0, err
		}
		size = int64(int32(binary.LittleEndian.Uint32(word[:])))
	}
	switch {
	case size == 0:
		return 0, 0, io.EOF
	case size < 0 || size > MaxMetadata:
		return 0, 0, fmt.Errorf("corrupt, or not Arrow: byte %d starts metadata of %d bytes", at, size)
	case size > file.Size()-at:
		return 0, 0, ErrTruncated
	}
	metadata := make([]byte, size)
	if err := readAt(file, metadata, at); err != nil {
		return 0, 0, err
	}
	body, records := l.verifyMetadata(metadata)
	if body < 0 || body > file.Size()-at-size {
		return 0, 0, ErrTruncated
	}
	return at + size + body, records, nil
}

// verifyMetadata returns the length of the body that follows, and the records in that.
func (l *layout) verifyMetadata(metadata []byte) (body int64, records int) {
	v, message := newVerifier(metadata)
	v.pairs(message, messagePairs)
	switch header := table(message, messageHeader); message.GetByteSlot(messageKind, 0) {
	case kindSchema:
		v.schema(header, l)
	case kindDictionary:
		v.batch(table(header, dictionaryData), l.dictionaries[header.GetInt64Slot(dictionaryID, 0)])
	case kindBatch:
		v.batch(header, l.views)
		records = int(min(uint64(header.GetInt64Slot(batchLength, 0)), 1<<32))
	default:
		panic(fault("a message holds neither a schema nor records"))
	}
	return message.GetInt64Slot(messageBody, 0), records
}

func readAt(file *io.SectionReader, p []byte, at int64) error {
	if at < 0 || int64(len(p)) > file.Size()-at {
		return ErrTruncated
	}
	if n, err := file.ReadAt(p, at); n < len(p) {
		return fmt.Errorf("reading at byte %d: %v", at, err) //nolint:errorlint // an io.EOF here must not pass for the end of a stream
	}
	return nil
}

// VerifyStream checks the metadata of a whole stream, which must have its end
// marker. It tells seen the records of each message.
func VerifyStream(file *io.SectionReader, seen func(records int) error) error {
	return Guard(func() (err error) {
		var l layout
		for at := int64(0); err == nil; {
			var records int
			if at, records, err = l.verifyMessage(file, at); err == nil {
				err = seen(records)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
}

// Magic starts and ends a file, though not a stream.
const Magic = "ARROW1"

// VerifyFile checks the footer of a file, and every message that it lists.
func VerifyFile(file *io.SectionReader, seen func(records int) error) error {
	var tail [4 + len(Magic)]byte
	end := file.Size() - int64(len(tail))
	if err := readAt(file, tail[:], end); err != nil {
		return err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if string(tail[4:]) != Magic || size > min(end, MaxMetadata) {
		return ErrTruncated
	}
	metadata := make([]byte, size)
	if err := readAt(file, metadata, end-size); err != nil {
		return err
	}
	return Guard(func() error {
		v, footer := newVerifier(metadata)
		var l layout
		v.schema(table(footer, footerSchema), &l)
		v.pairs(footer, footerPairs)
		for _, slot := range [...]flatbuffers.VOffsetT{footerDictionaries, footerBatches} {
			start, n := v.vector(footer, slot, blockBytes)
			for i := range flatbuffers.UOffsetT(n) {
				block := start + blockBytes*i
				at, claimed := footer.GetInt64(block), int64(footer.GetInt32(block+8))+footer.GetInt64(block+16)
				next, records, err := l.verifyMessage(file, at)
				if errors.Is(err, io.EOF) || err == nil && next-at != claimed {
					return fmt.Errorf("corrupt: the footer is wrong about the message at byte %d", at)
				}
				if err = errors.Join(err, seen(records)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
