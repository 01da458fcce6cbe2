package hdf5

import "slices"

// The types of message in an object's header.
const (
	nilMessage           = 0x00
	dataspaceMessage     = 0x01
	linkInfoMessage      = 0x02
	datatypeMessage      = 0x03
	oldFillMessage       = 0x04
	fillMessage          = 0x05
	linkMessage          = 0x06
	externalMessage      = 0x07
	layoutMessage        = 0x08
	groupInfoMessage     = 0x0a
	filtersMessage       = 0x0b
	attributeMessage     = 0x0c
	continuationMessage  = 0x10
	symbolTableMessage   = 0x11
	attributeInfoMessage = 0x15
	linkCountMessage     = 0x16
)

// The flags of a header of version 2, and of a message.
const (
	sizeWidthBits = 0x03
	hasOrder      = 0x04
	hasThresholds = 0x10
	hasTimes      = 0x20

	isShared = 0x02
)

// A header is the list of messages that describes a group or a dataset.
type header struct {
	messages  []message
	linkCount int
	flags     int
	settings  []byte // the times and thresholds that the flags announce
	blocks    []extent
}

type message struct {
	kind, flags, order int
	data               []byte
	address            uint64
}

func (h *header) find(kind int) *message {
	if i := slices.IndexFunc(h.messages, func(m message) bool { return m.kind == kind }); i >= 0 {
		return &h.messages[i]
	}
	return nil
}

// set puts a message in place of any of its kind.
func (h *header) set(kind int, data []byte) {
	h.remove(kind)
	h.messages = append(h.messages, message{kind: kind, data: data})
}

func (h *header) remove(kind int) {
	h.messages = slices.DeleteFunc(h.messages, func(m message) bool { return m.kind == kind })
}

func (j job) header(address uint64) header {
	const what = "an object's header"
	h := header{linkCount: 1}
	j.within(address, 16, what)
	f := &fields{file: j.snapshot, data: j.read(address, min(j.end-address, 40), what), start: address, what: what}
	modern := string(f.data[:4]) == "OHDR"
	if modern {
		f.skip(4).version(2, 2)
		h.flags = f.int(1)
		h.settings = f.bytes((h.flags&hasTimes)/hasTimes*16 + (h.flags&hasThresholds)/hasThresholds*4)
		size := f.uint(1 << (h.flags & sizeWidthBits))
		j.within(address, size, what)
		f = j.checkedBlock(address, uint64(f.at)+size, "OHDR", what).skip(f.at - 4)
		h.blocks = []extent{{address, uint64(len(f.data)) + 4}}
	} else {
		f.version(1, 1)
		h.linkCount = f.skip(3).int(4)
		f = j.block(address+16, f.uint(4), "", what)
	}
	total := uint64(0)
	for pending := []*fields{f}; len(pending) > 0; pending = pending[1:] {
		for _, m := range h.split(pending[0], modern) {
			switch f := j.fields(m, what); m.kind {
			case nilMessage:
			case linkCountMessage:
				h.linkCount = f.skip(1).int(4)
			case continuationMessage:
				next := extent{f.address(), f.length()}
				if total += min(next.size, j.end); total > j.end || slices.Contains(h.blocks, next) {
					f.damaged("goes on for ever")
				}
				if h.blocks = append(h.blocks, next); modern {
					pending = append(pending, j.checkedBlock(next.address, next.size-4, "OCHK", what))
				} else {
					pending = append(pending, j.block(next.address, next.size, "", what))
				}
			default:
				h.messages = append(h.messages, m)
			}
		}
	}
	return h
}

// split returns the messages in one block of a header.
func (h *header) split(f *fields, modern bool) (messages []message) {
	kindSize, orderSize, reserved := 2, 0, 3
	if modern {
		kindSize, orderSize, reserved = 1, (h.flags&hasOrder)/hasOrder*2, 0
	}
	for f.left() >= kindSize+3+orderSize+reserved {
		kind, size := f.int(kindSize), f.int(2)
		m := message{kind: kind, flags: f.int(1), order: f.int(orderSize)}
		content := f.skip(reserved).part(size, "")
		m.data, m.address = content.data, content.start
		messages = append(messages, m)
	}
	return messages
}

func (j job) fields(m message, what string) *fields {
	return &fields{file: j.snapshot, data: m.data, start: m.address, what: what}
}

// content returns the fields of a header's message, or nil if it has none of that kind.
func (j job) content(h *header, kind int, what string) *fields {
	m := h.find(kind)
	if m == nil {
		return nil
	}
	if m.flags&isShared != 0 {
		return j.shared(j.fields(*m, what), kind)
	}
	return j.fields(*m, what)
}

// shared follows a reference to the message in another header, as to a named type.
func (j job) shared(f *fields, kind int) *fields {
	switch version, place := f.version(1, 3), f.int(1); {
	case version == 1:
		f.skip(6 + j.lengthSize)
	case version == 3 && place != 2:
		check(unsupported("a table of shared messages"))
	}
	other := j.header(f.address())
	m := other.find(kind)
	if m == nil || m.flags&isShared != 0 {
		f.damaged("refers to nothing")
	}
	return j.fields(*m, f.what)
}

// encode returns the header in version 2, in one block.
func (h *header) encode() []byte {
	var body []byte
	for _, m := range h.messages {
		body = append(le.AppendUint16(append(body, byte(m.kind)), uint16(len(m.data))), byte(m.flags))
		if h.flags&hasOrder != 0 {
			body = le.AppendUint16(body, uint16(m.order))
		}
		body = append(body, m.data...)
	}
	const fourBytes = 2
	start := append([]byte{'O', 'H', 'D', 'R', 2, byte(h.flags&^sizeWidthBits | fourBytes)}, h.settings...)
	return sealed(append(le.AppendUint32(start, uint32(len(body))), body...))
}
