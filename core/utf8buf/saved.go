package utf8buf

import (
	"fmt"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/internal/bulk"
)

const savedVersion = 1

// BufferType describes Buffer to a registry. It is saved as the number of
// strings, and then the bytes of [Strings.Bytes].
func BufferType() elem.Type {
	return elem.Define(TypeName, savedVersion, func() *Buffer { return new(Buffer) }, (*Buffer).write, (*Buffer).read)
}

func (b *Buffer) write(w elem.Writer) error {
	s, err := b.Strings(w.Env())
	if err != nil {
		return err
	}
	layout, err := s.Bytes(w.Env())
	if err != nil {
		return err
	}
	if err := w.WriteLong(int64(s.Len())); err != nil {
		return err
	}
	return bulk.Write(w, layout)
}

func (b *Buffer) read(r elem.Reader, version int) error {
	if version != savedVersion {
		return fmt.Errorf("a %s of version %d, where this program reads version %d", TypeName, version, savedVersion)
	}
	n, err := r.ReadCount()
	if err != nil {
		return err
	}
	layout, err := bulk.Read(r)
	if err != nil {
		return err
	}
	s, err := FromBytes(r.Env(), layout, n)
	b.packed = Extend(s)
	return err
}
