package elem

import "testing"

type point struct{ x int }

func (*point) TypeName() string { return "geo.Point" }

func TestValue(t *testing.T) {
	p := &point{}
	tests := []struct {
		value          Value
		kind           Kind
		typeName, text string
	}{
		{Value{}, NilKind, "nil", "nil"},
		{Ref(nil), NilKind, "nil", "nil"},
		{Bool(false), BoolKind, "boolean", "false"},
		{Bool(true), BoolKind, "boolean", "true"},
		{Number(0.5), NumberKind, "number", "0.5"},
		{String("a\x00"), StringKind, "string", `"a\x00"`},
		{Ref(p), ObjectKind, "geo.Point", "geo.Point"},
	}
	for _, test := range tests {
		v := test.value
		if v.Kind() != test.kind || v.TypeName() != test.typeName || v.String() != test.text {
			t.Errorf("got %d %s %s, want %+v", v.Kind(), v.TypeName(), v, test)
		}
	}
	if Bool(true).Number() != 0 || Number(1).Bool() {
		t.Error("booleans and numbers read as each other")
	}
	if Ref(p) == Ref(&point{}) || Ref(p).Object() != p {
		t.Error("objects are not compared by identity")
	}
}
