package utf8buf

import (
	"sync"

	"github.com/wicklua/wick/core/work"
)

// TypeName is the name by which scripts and files know a [Buffer].
const TypeName = "tds.Utf8Buffer"

// Buffer is a packed sequence of strings that can grow and change. It is safe
// for concurrent use, and its zero value is empty.
//
// Replacing a string in place would move every later one, so replacements wait
// in a side table until enough have gathered to pay for repacking, or until
// the packed form is asked for. Filling a buffer by index is therefore linear.
type Buffer struct {
	mu       sync.Mutex
	packed   Builder
	replaced map[int]string
}

// NewBuffer returns a Buffer that starts as s. Nothing is copied, and nothing
// done to the Buffer changes s.
func NewBuffer(s Strings) *Buffer { return &Buffer{packed: Extend(s)} }

// TypeName returns "tds.Utf8Buffer".
func (*Buffer) TypeName() string { return TypeName }

// Len returns the number of strings.
func (b *Buffer) Len() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.packed.Len()
}

// Get returns string i, and whether there is one.
func (b *Buffer) Get(i int) (string, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i < 0 || i >= b.packed.Len() {
		return "", false
	}
	if text, ok := b.replaced[i]; ok {
		return text, true
	}
	return string(b.packed.packed.At(i)), true
}

// Set replaces string i, or appends if i is the number of strings.
func (b *Buffer) Set(env *work.Env, i int, text string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := b.packed.Len()
	if i == n {
		return b.packed.AddString(env, text)
	}
	if i < 0 || i > n {
		return &IndexError{i, n}
	}
	if len(b.replaced) > 64+n/8 {
		if err := b.repack(env); err != nil {
			return err
		}
	}
	if b.replaced == nil {
		b.replaced = map[int]string{}
	}
	b.replaced[i] = text
	return nil
}

// Append adds text at the end.
func (b *Buffer) Append(env *work.Env, text string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.packed.AddString(env, text)
}

// AppendAll adds every string of s at the end, or on an error none.
func (b *Buffer) AppendAll(env *work.Env, s Strings) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.packed.AddAll(env, s)
}

// Strings returns the present contents, which later changes leave alone. It
// copies only if strings were replaced since the last call.
func (b *Buffer) Strings(env *work.Env) (Strings, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.replaced) > 0 {
		if err := b.repack(env); err != nil {
			return Strings{}, err
		}
	}
	return b.packed.Strings(), nil
}

func (b *Buffer) repack(env *work.Env) error {
	old := b.packed.Strings()
	size := len(old.data)
	for i, text := range b.replaced {
		size += len(text) - len(old.At(i))
	}
	var fresh Builder
	err := fresh.Grow(env, old.Len(), size)
	for i := 0; i < old.Len() && err == nil; i++ {
		if text, ok := b.replaced[i]; ok {
			err = fresh.AddString(env, text)
		} else {
			err = fresh.Add(env, old.At(i))
		}
	}
	if err == nil {
		b.packed, b.replaced = fresh, nil
	}
	return err
}
