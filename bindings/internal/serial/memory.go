package serial

import (
	"errors"
	"fmt"
	"io"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// memory is the stream of a torch.MemoryFile: size bytes of a CharStorage,
// and then a zero. Scripts hold that storage too, and may resize it.
type memory struct {
	env            *work.Env
	storage        *tensor.Storage
	size, position int
}

func newMemory(env *work.Env) *memory {
	return &memory{env: env, storage: tensor.StorageFrom([]int8{0})}
}

// OpenMemory returns a torch.MemoryFile over a CharStorage that ends with a
// zero, or over a new one if storage is nil.
func OpenMemory(state *luat.State, storage *tensor.Storage, access Access) (*File, error) {
	m := newMemory(state.Env)
	if storage != nil {
		data := storage.Bytes()
		if len(data) == 0 || data[len(data)-1] != 0 {
			return nil, errors.New("provided CharStorage must be terminated by 0")
		}
		m.storage, m.size = storage, len(data)-1
	}
	return Open(state, MemoryFile, "", m, access), nil
}

// Storage returns the storage of a torch.MemoryFile, cut to the data and one zero.
func (f *File) Storage() (*tensor.Storage, error) {
	m, ok := f.stream.(*memory)
	switch {
	case f.closed:
		return nil, errClosed
	case !ok:
		return nil, errors.New("this file has no storage")
	}
	return m.storage, m.storage.Resize(m.env, m.size+1)
}

// data returns what the file holds, or what a script has left of it.
func (m *memory) data() []byte {
	all := m.storage.Bytes()
	return all[:min(m.size, len(all))]
}

func (m *memory) Read(p []byte) (int, error) {
	data := m.data()
	if m.position >= len(data) {
		return 0, io.EOF
	}
	n := copy(p, data[m.position:])
	m.position += n
	return n, nil
}

func (m *memory) Write(p []byte) (int, error) {
	end := m.position + len(p)
	if have := m.storage.Len(); end >= have {
		roomy := max(end+1, 2*have)
		if m.storage.Resize(m.env, roomy) != nil {
			if err := m.storage.Resize(m.env, end+1); err != nil {
				return 0, err
			}
		}
	}
	all := m.storage.Bytes()
	if end >= len(all) { // another thread has shrunk it
		return 0, io.ErrShortWrite
	}
	copy(all[m.position:], p)
	if m.position = end; end > m.size {
		m.size, all[end] = end, 0
	}
	return len(p), nil
}

func (m *memory) Seek(offset int64, whence int) (int64, error) {
	offset += int64([...]int{io.SeekStart: 0, io.SeekCurrent: m.position, io.SeekEnd: m.size}[whence])
	if offset < 0 || offset > int64(m.size) {
		return 0, fmt.Errorf("position %d is outside the %d bytes of the file", offset+1, m.size)
	}
	m.position = int(offset)
	return offset, nil
}

func (*memory) Flush() error { return nil }
func (*memory) Close() error { return nil }
