package compile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wicklua/wick/vm/internal/luajit"
	"github.com/wicklua/wick/vm/internal/syntax"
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
func Dump(proto *Proto) []byte {
	if proto.bytecode != "" {
		return []byte(proto.bytecode) // so that Torch7 can still load it
	}
	names := make([]string, len(proto.Upvalues))
	for i, upvalue := range proto.Upvalues {
		names[i] = upvalue.Name
	}
	dump := append([]byte(dumpSignature), dumpVersion)
	for _, field := range [dumpFields]string{
		string([]byte{byte(proto.Form)}),
		string(binary.AppendUvarint(nil, uint64(max(proto.Line, 1)))),
		proto.Chunk.Name,
		strings.Join(names, " "),
		proto.Source,
	} {
		dump = append(binary.AppendUvarint(dump, uint64(len(field))), field...)
	}
	return dump
}

var errDamaged = errors.New("cannot load a dumped function: it is truncated or damaged")

// Undump compiles what [Dump] or LuaJIT's string.dump returned. Its name and outer
// variables take the place of those in options.
func Undump(dump string, options Options) (*Proto, error) {
	if luajit.IsDump(dump) {
		return translate(dump, options)
	}
	fields, err := fieldsOf(dump)
	if err != nil {
		return nil, err
	}
	line, _ := binary.Uvarint([]byte(fields[1]))
	if len(fields[0]) != 1 || syntax.Form(fields[0][0]) > syntax.Main || line < 1 || line > math.MaxInt32/2 {
		return nil, errDamaged
	}
	options.Name, options.Outer = fields[2], strings.FieldsFunc(fields[3], func(c rune) bool { return c == ' ' })
	if strings.Contains(fields[3], "(") {
		return nil, errDamaged
	}
	proto, err := build(fields[4], syntax.Form(fields[0][0]), int(line), options)
	if err == nil && proto.Form != syntax.Main && !proto.usesAllUpvalues() {
		return nil, errDamaged
	}
	return proto, err
}

// usesAllUpvalues is false if a dump names a variable that its source does not.
func (p *Proto) usesAllUpvalues() bool {
	used := make([]bool, len(p.Upvalues))
	for _, i := range p.Code {
		if i.Op == GetUpvalue || i.Op == SetUpvalue {
			used[i.J] = true
		}
	}
	for _, inner := range p.Protos {
		for _, upvalue := range inner.Upvalues {
			if !upvalue.InRegister {
				used[upvalue.Index] = true
			}
		}
	}
	return !slices.Contains(used, false)
}

func translate(bytecode string, options Options) (*Proto, error) {
	f, err := luajit.Translate(bytecode)
	if err != nil {
		return nil, err
	}
	options.Name, options.Outer, options.gotoIsName = cmp.Or(f.Chunk, options.Name), f.Upvalues, true
	proto, err := build(strings.TrimPrefix(f.Source, "function"), syntax.Plain, f.Line, options)
	if err == nil {
		proto.bytecode = bytecode
	}
	return proto, err
}

func fieldsOf(dump string) (fields [dumpFields]string, err error) {
	rest, ours := strings.CutPrefix(dump, dumpSignature)
	switch {
	case strings.HasPrefix(dump, "\x1bL"):
		return fields, errors.New("cannot load the bytecode of PUC Lua: wick needs the function's source, or LuaJIT's bytecode")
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
