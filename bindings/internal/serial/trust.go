package serial

import (
	"hash/maphash"
	"sync"

	"github.com/wicklua/wick/vm/machine"
)

// A function in a stream is sealed while the load runs, and confined afterwards,
// unless this process saved it. The stream cannot say so, since anyone can write one.
// Instead the process remembers a keyed digest of each function that it saves: of its
// code and of its upvalues, so that the same code around another command is a stranger.

// maxRemembered is how many digests one generation holds. Two generations are kept.
const maxRemembered = 1 << 19

var ours struct {
	sync.Mutex
	recent, older map[uint64]bool
}

func remember(digest uint64) {
	ours.Lock()
	defer ours.Unlock()
	if ours.recent == nil || len(ours.recent) == maxRemembered {
		ours.older, ours.recent = ours.recent, map[uint64]bool{}
	}
	ours.recent[digest] = true
}

func remembered(digest uint64) bool {
	ours.Lock()
	defer ours.Unlock()
	return ours.recent[digest] || ours.older[digest]
}

var digestSeed = maphash.MakeSeed()

// digestDepth is how far a digest looks into the tables and functions among upvalues.
const digestDepth = 4

// digests keeps those of one save or load, so that shared tables are visited once.
type digests map[digested]uint64

type digested struct {
	address uintptr
	depth   int
}

func combine(a, b uint64) uint64 { return maphash.Comparable(digestSeed, [2]uint64{a, b}) }

// of returns a digest that survives saving and loading. An object counts only as
// one, since its class may change it on the way.
func (d digests) of(f *File, v machine.Value, depth int) (digest uint64) {
	fn, table, key := v.Function(), v.Table(), digested{v.Address(), depth}
	switch {
	case v.IsText() || v.Kind() == machine.BoolKind:
		return combine(uint64(v.Kind()), maphash.String(digestSeed, v.String()))
	case depth == 0 || fn == nil && table == nil || fn != nil && fn.IsNative() || f.state.TypeName(v) != "":
		return 0
	case d[key] != 0:
		return d[key]
	case fn != nil:
		code, _ := fn.Dump()
		digest = maphash.Bytes(digestSeed, code)
		for _, upvalue := range fn.Upvalues() {
			digest = combine(digest, d.of(f, upvalue.Get(), depth-1))
		}
	default:
		for key, value := range table.All() { // A sum, because the order may change.
			digest += combine(d.of(f, key, depth-1), d.of(f, value, depth-1))
		}
	}
	d[key] = digest
	return digest
}

// vouch notes that this process has saved a function, unless it is or serves a stranger.
func (e *encoder) vouch(fn *machine.Function) {
	if fn.IsUntrusted() || e.L.Runtime().Confined() {
		return
	}
	if e.digests == nil {
		e.digests = digests{}
	}
	remember(e.digests.of(e.file, fn.Value(), digestDepth))
}

// hold seals a function that has just been read, until the outermost load has ended.
func (d *decoder) hold(fn *machine.Function) {
	if !d.trusted && !d.L.Runtime().Config().TrustFiles {
		fn.Seal()
		d.sealed = append(d.sealed, fn)
	}
}

// release ends the outermost load.
func (d *decoder) release(L *machine.Thread) {
	known := digests{}
	for _, fn := range d.sealed {
		fn.Unseal(!L.Runtime().Confined() && remembered(known.of(d.file, fn.Value(), digestDepth)))
	}
	d.sealed = nil
}
