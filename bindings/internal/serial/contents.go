package serial

import (
	"fmt"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/machine"
)

// WriteContents writes what follows the class name of a Go object, as a write
// method does.
func (f *File) WriteContents(L *machine.Thread, object elem.Object) error {
	t, err := f.typeOf(object)
	if err != nil {
		return err
	}
	return f.encoding(L, nil, func(e *encoder) error { return t.Write(object, e) })
}

// ReadContents fills a Go object with what [File.WriteContents] wrote.
func (f *File) ReadContents(L *machine.Thread, object elem.Object) error {
	t, err := f.typeOf(object)
	if err != nil {
		return err
	}
	return f.decoding(L, func(d *decoder) error { return d.Fail(t.Read(object, d, t.Version)) })
}

func (f *File) typeOf(object elem.Object) (*elem.Type, error) {
	t, ok := t7.Lookup(f.state.Types, object.TypeName())
	if !ok {
		return nil, fmt.Errorf("a %s cannot be saved", object.TypeName())
	}
	return t, nil
}
