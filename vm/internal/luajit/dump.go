package luajit

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

const (
	signature = "\x1bLJ"

	// The flags of a dump.
	bigEndian  = 1
	stripped   = 2
	twoSlots   = 8 // a call leaves a slot free after the function
	knownFlags = 15

	variadic = 2 // a flag of a prototype

	// A capture is a register of the parent if it has this bit, and otherwise one of its upvalues.
	inRegister  = 0x8000
	captureMask = 0x3fff

	maxDepth = 200 // of functions in functions, which LuaJIT's parser cannot pass
)

// dump is the content of LuaJIT's format: a header and then the prototypes,
// each after its children.
type dump struct {
	version byte
	flags   int
	chunk   string
	main    *prototype
}

type prototype struct {
	offset            int // of the first instruction
	params, registers int
	variadic          bool
	code              []instruction
	captures          []int
	objects           []object // as instructions number them
	numbers           []float64
	depth             int
	translated        bool

	// A stripped dump lacks these.
	firstLine, lastLine int
	lines               []int
	upvalueNames        []string
}

// An object is a constant that is not a number.
type object struct {
	kind  objectKind
	text  string
	child *prototype
	table template
}

type objectKind int

const (
	childObject objectKind = iota
	tableObject
	signedObject
	unsignedObject
	complexObject
	stringObject // and above: the length is added
)

// A template is the constant part of a table constructor, as literals.
type template struct {
	list         []string // from index 1
	keys, values []string
}

// reader takes fields from a dump. After a fault it gives zeros.
type reader struct {
	data  string
	at    int
	order binary.ByteOrder
	err   error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = damaged(r.at, format, args...)
	}
}

func (r *reader) bytes(n int) string {
	if n < 0 || n > len(r.data)-r.at {
		r.fail("it is truncated")
	}
	if r.err != nil {
		return ""
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

// fixed reads an unsigned number of 1, 2 or 4 bytes.
func (r *reader) fixed(size int) int {
	switch b := []byte(r.bytes(size)); len(b) {
	case 1:
		return int(b[0])
	case 2:
		return int(r.order.Uint16(b))
	case 4:
		return int(r.order.Uint32(b))
	}
	return 0
}

// varying reads a number of up to 35 bits, seven to a byte.
func (r *reader) varying() int {
	n := 0
	for shift := 0; shift < 35; shift += 7 {
		b := r.fixed(1)
		if n |= b & 0x7f << shift; b < 0x80 {
			return n
		}
	}
	r.fail("a number is too long")
	return 0
}

// count reads how many items follow, each of which takes a byte or more.
func (r *reader) count() int {
	n := r.varying()
	if n > len(r.data)-r.at {
		r.fail("it is truncated")
		return 0
	}
	return n
}

// wide joins the low half of 64 bits to the high half, which comes next.
func (r *reader) wide(low int) uint64 { return uint64(uint32(low)) | uint64(r.varying())<<32 }

func parse(data string) (*dump, error) {
	r := &reader{data: data, order: binary.LittleEndian}
	if r.bytes(len(signature)) != signature {
		return nil, damaged(0, "the signature is missing")
	}
	d := &dump{version: byte(r.fixed(1))}
	if d.version != 1 && d.version != 2 {
		r.fail("version %d is not that of LuaJIT 2.0 or 2.1", d.version)
	}
	if d.flags = r.varying(); d.flags&^knownFlags != 0 {
		r.fail("unknown flags %#x", d.flags)
	}
	if d.flags&bigEndian != 0 {
		r.order = binary.BigEndian
	}
	if d.flags&stripped == 0 {
		d.chunk = r.bytes(r.varying())
	}
	var orphans []*prototype
	for length := r.count(); length > 0; length = r.count() {
		end := r.at + length
		p := r.prototype(d, &orphans)
		if orphans = append(orphans, p); r.at != end {
			r.fail("a function should end at byte %d", end)
		}
	}
	if len(orphans) != 1 {
		r.fail("it holds %d functions, not one", len(orphans))
	}
	if r.err != nil {
		return nil, r.err
	}
	d.main = orphans[0]
	return d, nil
}

// prototype reads a function, which takes its children from the end of orphans.
func (r *reader) prototype(d *dump, orphans *[]*prototype) *prototype {
	p := &prototype{variadic: r.fixed(1)&variadic != 0, params: r.fixed(1), registers: r.fixed(1)}
	if p.params > p.registers {
		r.fail("%d parameters in %d registers", p.params, p.registers)
	}
	captures, objects, numbers, instructions := r.fixed(1), r.count(), r.count(), r.count()
	debugBytes := 0
	if d.flags&stripped == 0 {
		if debugBytes = r.count(); debugBytes > 0 {
			p.firstLine = r.varying()
			p.lastLine = p.firstLine + r.varying()
		}
	}
	if p.lastLine > math.MaxInt32 {
		r.fail("a function ends on line %d", p.lastLine)
	}
	p.offset = r.at
	for i := 0; i < instructions && r.err == nil; i++ {
		in := decode(uint32(r.fixed(4)))
		if d.version == 1 {
			in.op = from20(in.op)
		}
		p.code = append(p.code, in)
	}
	for range captures {
		p.captures = append(p.captures, r.fixed(2))
	}
	for i := 0; i < objects && r.err == nil; i++ {
		o := r.object(orphans)
		if p.objects = append(p.objects, o); o.child != nil {
			p.depth = max(p.depth, o.child.depth+1)
		}
	}
	if slices.Reverse(p.objects); p.depth > maxDepth {
		r.fail("functions are nested more than %d deep", maxDepth)
	}
	for i := 0; i < numbers && r.err == nil; i++ {
		if n := r.varying(); n&1 == 0 {
			p.numbers = append(p.numbers, float64(int32(n>>1)))
		} else {
			p.numbers = append(p.numbers, math.Float64frombits(r.wide(n>>1)))
		}
	}
	if debugBytes > 0 {
		r.debugInformation(p, r.at+debugBytes)
	}
	return p
}

func (r *reader) object(orphans *[]*prototype) object {
	o := object{kind: objectKind(r.varying())}
	switch o.kind {
	case childObject:
		last := len(*orphans) - 1
		if last < 0 {
			r.fail("an inner function is missing")
			break
		}
		o.child, *orphans = (*orphans)[last], (*orphans)[:last]
	case tableObject:
		o.table = r.template()
	case signedObject, unsignedObject, complexObject:
		r.fail("a constant of the FFI, such as 1LL or 2i, is not supported")
	default:
		o.kind, o.text = stringObject, r.bytes(int(o.kind-stringObject))
	}
	return o
}

func (r *reader) template() (t template) {
	items, pairs := r.count(), r.count()
	add := func(key, value string) {
		if key == "nil" || key == notANumber {
			r.fail("a table has the key %s", key)
		} else if value != "nil" {
			t.keys, t.values = append(t.keys, key), append(t.values, value)
		}
	}
	for i := 0; i < items && r.err == nil; i++ {
		if i == 0 {
			add("0", r.literal())
		} else {
			t.list = append(t.list, r.literal())
		}
	}
	for i := 0; i < pairs && r.err == nil; i++ {
		add(r.literal(), r.literal())
	}
	return t
}

func (r *reader) literal() string {
	const integer, float, text = 3, 4, 5
	switch kind := r.varying(); kind {
	case 0, 1, 2:
		return primitives[kind]
	case integer:
		return numeral(float64(int32(r.varying())))
	case float:
		return numeral(math.Float64frombits(r.wide(r.varying())))
	default:
		return quote(r.bytes(kind - text))
	}
}

// debugInformation reads the lines and the upvalues' names, and passes over the locals'.
func (r *reader) debugInformation(p *prototype, end int) {
	width := 4
	if span := p.lastLine - p.firstLine; span < 1<<8 {
		width = 1
	} else if span < 1<<16 {
		width = 2
	}
	for range p.code {
		p.lines = append(p.lines, min(p.firstLine+r.fixed(width), p.lastLine))
	}
	names := r.bytes(end - r.at)
	for range p.captures {
		name, rest, _ := strings.Cut(names, "\x00")
		p.upvalueNames, names = append(p.upvalueNames, name), rest
	}
}
