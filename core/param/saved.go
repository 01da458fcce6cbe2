package param

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/param/internal/catalog"
)

const (
	dictTypeName = "param.Dict"
	savedVersion = 1
	// customType is saved for every type of layer that is not built in.
	customType = "?"
)

// TypeName returns "param.Dict".
func (*Dict) TypeName() string { return dictTypeName }

// DictType describes Dict to a registry. It is saved as the name of its type of
// layer, the number of entries, and for each the id, the [Kind], the bits of a
// number or the length of an array, and the bytes of a string or an array.
func DictType() elem.Type {
	return elem.Define(dictTypeName, savedVersion, func() *Dict { return new(Dict) }, (*Dict).write, (*Dict).read)
}

func (d *Dict) write(w elem.Writer) error {
	entries, layer := d.view()
	layerType := ""
	if layer != nil {
		layerType = cmp.Or(layer.Name, customType)
	}
	err := cmp.Or(w.WriteString(layerType), w.WriteLong(int64(len(entries))))
	for _, e := range entries {
		err = cmp.Or(err, w.WriteInt(int32(e.id)), w.WriteInt(int32(e.kind)), w.WriteInt(int32(e.word)), w.WriteString(e.data))
	}
	return err
}

func (d *Dict) read(r elem.Reader, version int) error {
	if version != savedVersion {
		return fmt.Errorf("a %s of version %d, where this program reads version %d", dictTypeName, version, savedVersion)
	}
	layerType, err := r.ReadString()
	if err != nil {
		return err
	}
	d.layer = typeNamed(layerType)
	n, err := r.ReadCount()
	for ; err == nil && n > 0; n-- {
		var e entry
		if e, err = readEntry(r); err == nil {
			d.entries = put(d.entries, e)
		}
	}
	return err
}

func readEntry(r elem.Reader) (e entry, err error) {
	var fields [3]int32
	for i := range fields {
		if fields[i], err = r.ReadInt(); err != nil {
			return e, err
		}
	}
	id, kind := fields[0], fields[1]
	e.id, e.kind, e.word = uint8(id), Kind(kind), uint32(fields[2])
	if e.data, err = r.ReadString(); err != nil {
		return e, err
	}
	if id < 0 || id >= catalog.IDs || kind != int32(e.kind) || !e.wellFormed() {
		return e, errors.New("a damaged entry in a " + dictTypeName)
	}
	return e, e.checkSize()
}

func (v Value) wellFormed() bool {
	size, count := int64(len(v.data)), int64(v.word)
	switch v.kind {
	case KindInt, KindFloat:
		return size == 0
	case KindString:
		return count == 0
	case KindInts:
		return size == 4*count
	case KindFloats:
		return size == 4*count || size == 5*count && strings.Trim(v.data[4*count:], string([]byte{byte(KindInt), byte(KindFloat)})) == ""
	}
	return false
}
