package compile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bytecode"
)

// A dump holds a function's source and not its code, so that it outlives any
// change to the compiler or the interpreter, and so that nothing which loads
// can be malformed. After the signature and a version byte come these fields,
// each a uvarint length and that many bytes:
//
//	form        one byte: 0 plain, 1 method, 2 main chunk
//	line        of the function's first character, as a uvarint
//	chunk name
//	upvalues    their names in order, with a space between two
//	source      from the parenthesis before the parameters to "end"
const (
	dumpSignature = "\x1bwick"
	dumpVersion   = 1
	dumpFields    = 5
)

// IsDump reports whether a chunk is binary, whoever made it.
func IsDump(chunk string) bool { return strings.HasPrefix(chunk, dumpSignature[:1]) }

// Dump returns a prototype as bytes for [Undump].
func Dump(proto *lua.FunctionProto) ([]byte, error) {
	var origin *bytecode.Origin
	if proto != nil {
		origin = bytecode.OriginOf(proto)
	}
	if origin == nil {
		return nil, errors.New("unable to dump given function")
	}
	dump := append([]byte(dumpSignature), dumpVersion)
	for _, field := range [dumpFields]string{
		string([]byte{byte(origin.Form)}),
		string(binary.AppendUvarint(nil, uint64(max(proto.LineDefined, 1)))),
		origin.Chunk,
		strings.Join(proto.DbgUpvalues, " "),
		origin.Source[origin.Start:origin.End],
	} {
		dump = append(binary.AppendUvarint(dump, uint64(len(field))), field...)
	}
	return dump, nil
}

var errDamaged = errors.New("cannot load a dumped function: it is truncated or damaged")

// Undump compiles what [Dump] returned. Its name and outer variables take the
// place of those in options.
func Undump(dump string, options Options) (*lua.FunctionProto, error) {
	fields, err := fieldsOf(dump)
	if err != nil {
		return nil, err
	}
	line, _ := binary.Uvarint([]byte(fields[1]))
	if len(fields[0]) != 1 || bytecode.Form(fields[0][0]) > bytecode.Main || line < 1 || line > math.MaxInt32 {
		return nil, errDamaged
	}
	options.Name, options.Outer = fields[2], strings.FieldsFunc(fields[3], func(c rune) bool { return c == ' ' })
	if strings.Contains(fields[3], "(") {
		return nil, errDamaged
	}
	proto, err := newUnit(fields[4], int(line), options).compile(bytecode.Form(fields[0][0]))
	if err != nil {
		return nil, err
	}
	if !orderUpvalues(proto, options.Outer) {
		return nil, errDamaged
	}
	return proto, nil
}

func fieldsOf(dump string) (fields [dumpFields]string, err error) {
	rest, ours := strings.CutPrefix(dump, dumpSignature)
	switch {
	case strings.HasPrefix(dump, "\x1bL"):
		return fields, errors.New("cannot load the bytecode of LuaJIT or Lua: wick needs the function's source")
	case !ours || rest == "":
		return fields, errDamaged
	case rest[0] != dumpVersion:
		return fields, fmt.Errorf("cannot load a dumped function of version %d: this wick reads version %d", rest[0], dumpVersion)
	}
	rest = rest[1:]
	for i := range fields {
		length, n := binary.Uvarint([]byte(rest[:min(len(rest), binary.MaxVarintLen64)]))
		if n <= 0 || length > uint64(len(rest)-n) {
			return fields, errDamaged
		}
		fields[i], rest = rest[n:n+int(length)], rest[n+int(length):]
	}
	if rest != "" {
		return fields, errDamaged
	}
	return fields, nil
}

// orderUpvalues renumbers a prototype's upvalues to follow names, and reports
// whether those are the ones that it has. Scripts restore them by number.
func orderUpvalues(proto *lua.FunctionProto, names []string) bool {
	if len(names) != len(proto.DbgUpvalues) {
		return false
	}
	// The words after a CLOSURE name upvalues as these instructions do.
	for pc, word := range proto.Code {
		if i := bytecode.Instruction(word); i.Op() == lua.OP_GETUPVAL || i.Op() == lua.OP_SETUPVAL {
			proto.Code[pc] = uint32(bytecode.ABC(i.Op(), i.A(), slices.Index(names, proto.DbgUpvalues[i.B()]), 0))
		}
	}
	proto.DbgUpvalues = names
	return true
}
