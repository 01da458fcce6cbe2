package elem

import (
	"errors"
	"testing"
)

type stranger struct{}

func (*stranger) TypeName() string { return "other.Stranger" }

func TestRegistry(t *testing.T) {
	var registry Registry
	if _, ok := registry.Lookup("geo.Point"); ok {
		t.Fatal("an empty registry has a type")
	}
	registry.Add(Type{Name: "geo.Point", Version: 1})
	registry.Add(Type{Name: "geo.Point", Version: 2})
	if typ, ok := registry.Lookup("geo.Point"); !ok || typ.Version != 2 {
		t.Errorf("got %+v, want the later type", typ)
	}
}

func TestDefine(t *testing.T) {
	typ := Define("geo.Point", 1,
		func() *point { return new(point) },
		func(*point, Writer) error { return nil },
		func(p *point, _ Reader, version int) error { p.x = version; return nil })

	object := typ.New()
	if err := typ.Read(object, nil, 7); err != nil || object.(*point).x != 7 {
		t.Errorf("Read gave %+v, %v", object, err)
	}
	var wrong *TypeError
	if err := typ.Write(new(stranger), nil); !errors.As(err, &wrong) {
		t.Errorf("writing another type gave %v", err)
	}
}
