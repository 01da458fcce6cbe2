package arrowmeta

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// A FileFramer makes a file of the messages of a stream. The library's own file
// writer refuses a dictionary that grows, which the format allows.
type FileFramer struct {
	Sink io.Writer

	offset int64
	schema []byte // the metadata of its message
	blocks [kindBatch + 1][]block
}

// A block says where a message lies.
type block struct{ offset, metadata, body int64 }

func (f *FileFramer) Write(data []byte) (int, error) {
	n, err := f.Sink.Write(data)
	f.offset += int64(n)
	return n, err
}

// Start does nothing, since a writer of streams does not call it.
func (*FileFramer) Start() error { return nil }

// WritePayload adds a message.
func (f *FileFramer) WritePayload(p ipc.Payload) error {
	if f.offset == 0 {
		if _, err := io.WriteString(f, Magic+"\x00\x00"); err != nil {
			return err
		}
	}
	metadata, start := p.Meta(), f.offset
	defer metadata.Release()
	_, message := newVerifier(metadata.Bytes())
	kind, body := message.GetByteSlot(messageKind, 0), message.GetInt64Slot(messageBody, 0)
	if kind == kindSchema {
		f.schema = bytes.Clone(metadata.Bytes())
	}
	_, err := p.WritePayload(f)
	f.blocks[kind] = append(f.blocks[kind], block{start, f.offset - start - body, body})
	return err
}

// Close ends the stream, and adds the footer.
func (f *FileFramer) Close() error {
	b := flatbuffers.NewBuilder(len(f.schema) + 1024)
	// A table refers to its parts by distance, so the schema works wherever its message lies.
	b.StartVector(1, len(f.schema), 8)
	for _, c := range slices.Backward(f.schema) {
		b.PlaceByte(c)
	}
	_, message := newVerifier(f.schema)
	schema := b.Offset() - table(message, messageHeader).Pos
	b.EndVector(len(f.schema))
	dictionaries, batches := f.vector(b, kindDictionary), f.vector(b, kindBatch)
	slot := func(at int) int { return at/2 - 2 }
	b.StartObject(slot(footerPairs))
	b.PrependInt16Slot(0, int16(ipc.MetadataV5), 0)
	b.PrependUOffsetTSlot(slot(footerSchema), schema, 0)
	b.PrependUOffsetTSlot(slot(footerDictionaries), dictionaries, 0)
	b.PrependUOffsetTSlot(slot(footerBatches), batches, 0)
	b.Finish(b.EndObject())
	footer := b.FinishedBytes()
	const endOfStream = "\xff\xff\xff\xff\x00\x00\x00\x00"
	_, err := f.Write(slices.Concat([]byte(endOfStream), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(Magic)))
	return err
}

func (f *FileFramer) vector(b *flatbuffers.Builder, kind byte) flatbuffers.UOffsetT {
	b.StartVector(blockBytes, len(f.blocks[kind]), 8)
	for _, block := range slices.Backward(f.blocks[kind]) {
		b.PrependInt64(block.body)
		b.PrependInt64(block.metadata) // four bytes, and as many of padding
		b.PrependInt64(block.offset)
	}
	return b.EndVector(len(f.blocks[kind]))
}
