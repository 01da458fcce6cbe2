package hdf5

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/wicklua/wick/core/work"
)

const signature = "\x89HDF\r\n\x1a\n"

// A snapshot is a file as one superblock describes it, with the changes that
// this process has made since.
type snapshot struct {
	source io.ReaderAt
	base   int64  // where the superblock is, which addresses count from
	end    uint64 // of what may be read

	superblock              []byte
	version                 int
	addressSize, lengthSize int
	extension               uint64
	recordedEnd             uint64
	rootAddress             uint64
	baseAt, endAt, rootAt   int // where the superblock has those fields

	// Half of the entries in a node of a symbol table, a group's tree and a dataset's tree.
	symbolK, groupK, chunkK int

	blocks, chunks cache
	credulous      bool // checksums are ignored, so that a fuzzer reaches what they guard

	mu    sync.Mutex // for readers, who fill in nodes and links as they go
	nodes map[uint64]*node
	root  *node
	count int // of the nodes so far
}

func newSnapshot(source io.ReaderAt) *snapshot {
	return &snapshot{
		source: source, addressSize: 8, lengthSize: 8, symbolK: 4, groupK: 16, chunkK: 32, extension: undefined,
		blocks: cache{limit: 4 << 20}, chunks: cache{limit: 16 << 20}, nodes: map[uint64]*node{},
	}
}

// load reads the superblock, which may follow a block of the user's, as in MATLAB's files.
func load(env *work.Env, source io.ReaderAt, size int64) *snapshot {
	s := newSnapshot(source)
	for start := make([]byte, len(signature)); ; s.base = max(2*s.base, 512) {
		if s.base+int64(len(start)) > size {
			fail("not an HDF5 file")
		}
		if _, err := source.ReadAt(start, s.base); !errors.Is(err, io.EOF) {
			check(err)
		}
		if string(start) == signature {
			break
		}
	}
	s.end = uint64(size - s.base)
	j := job{s, env}
	f := &fields{file: s, data: j.read(0, min(s.end, 100), "the superblock"), at: len(signature), what: "the superblock"}
	if s.version = f.version(0, 3); s.version < 2 {
		f.skip(4)
	}
	s.addressSize, s.lengthSize = f.int(1), f.int(1)
	if widths := []int{2, 4, 8}; !slices.Contains(widths, s.addressSize) || !slices.Contains(widths, s.lengthSize) {
		f.damaged("has addresses of %d bytes and lengths of %d", s.addressSize, s.lengthSize)
	}
	if f.skip(1); s.version < 2 {
		s.symbolK, s.groupK = f.int(2), f.int(2)
		if f.skip(4); s.version == 1 {
			s.chunkK = f.int(4) & 0xffff
		}
	}
	s.baseAt = f.at
	recordedBase := f.address()
	s.extension, s.endAt = f.address(), f.at
	s.recordedEnd = f.address() - recordedBase
	if s.version < 2 {
		if f.address() != undefined {
			check(unsupported("a file that is split over several"))
		}
		f.skip(s.lengthSize)
	}
	s.rootAt = f.at
	if s.rootAddress = f.address(); s.version < 2 {
		f.skip(24)
	} else if lookup3(f.data[:f.at]) != uint32(f.uint(4)) {
		s.damaged(0, "the superblock has a wrong checksum")
	}
	if s.superblock = f.data[:f.at]; s.recordedEnd > s.end {
		s.damaged(s.end, "the file is truncated: it should have %d bytes", uint64(s.base)+s.recordedEnd)
	}
	if s.root = j.node(s.rootAddress, nil); s.root.kind != Group {
		s.damaged(s.rootAddress, "the root is not a group")
	}
	return s
}

// current reports whether no other writer has finished since the superblock was read.
func (s *snapshot) current() bool {
	now := make([]byte, len(s.superblock))
	n, _ := s.source.ReadAt(now, s.base) // if it fails, so will loading the file again
	return bytes.Equal(now[:n], s.superblock)
}

// blank returns a file that holds only an empty root, with the superblock of
// HDF5 1.8, which has a checksum.
func blank(source io.ReaderAt) *snapshot {
	s := newSnapshot(source)
	s.version, s.baseAt, s.endAt, s.rootAt = 2, 12, 28, 36
	s.superblock = slices.Concat([]byte(signature), []byte{2, 8, 8, 0}, words(0, undefined, 0, 0), make([]byte, 4))
	s.end = uint64(len(s.superblock))
	s.root = s.newNode(Group, nil)
	return s
}

// nextSuperblock returns the superblock that makes the root and the end current.
func (s *snapshot) nextSuperblock() []byte {
	next := slices.Clone(s.superblock)
	le.PutUint64(next[s.baseAt:], uint64(s.base))
	le.PutUint64(next[s.endAt:], uint64(s.base)+s.end)
	le.PutUint64(next[s.rootAt:], s.root.address)
	if s.version < 2 {
		clear(next[s.rootAt+8:]) // a copy of where the root's table was
		return next
	}
	return sealed(next[:len(next)-4])
}

func words(values ...uint64) (data []byte) {
	for _, v := range values {
		data = le.AppendUint64(data, v)
	}
	return data
}

// sealed adds a structure's checksum.
func sealed(data []byte) []byte { return le.AppendUint32(data, lookup3(data)) }
