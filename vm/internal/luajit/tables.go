package luajit

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A constructor is the instructions of a table that ends in an open list, as
// {a, k = b, f()} does. Lua can store such a list only in a new table, unless it
// calls on a global such as select. So when the list comes, the table, which
// nothing else has seen yet, is made again with all that it holds.
type constructor struct {
	start  int   // the position of TNEW or TDUP
	stores []int // those of TSETV, TSETS and TSETB
	// keyList is a variable that keeps the computed keys, if there are any.
	keyList string
}

func (f *function) findConstructors() {
	var latest [256]*constructor // by register
	f.rebuilt = map[int]*constructor{}
	for pc, in := range f.code {
		switch in.op {
		case opTNEW, opTDUP:
			latest[in.a] = &constructor{start: pc}
		case opTSETV, opTSETS, opTSETB:
			if c := latest[in.b]; c != nil {
				c.stores = append(c.stores, pc)
			}
		case opTSETM:
			if in.a == 0 || latest[in.a-1] == nil {
				continue
			}
			c := latest[in.a-1]
			f.rebuilt[c.start], f.rebuilt[pc], latest[in.a-1] = c, c, nil
			for _, store := range c.stores {
				if f.code[store].op == opTSETV {
					f.rebuilt[store], c.keyList = c, f.name("keys", in.a-1)
				}
			}
			if c.keyList != "" && !slices.Contains(f.keyLists, c.keyList) {
				f.keyLists = append(f.keyLists, c.keyList)
			}
		}
	}
}

func (f *function) key(in instruction) string {
	switch in.op {
	case opTGETV, opTSETV:
		return f.register(in.c)
	case opTGETS, opTSETS:
		return f.quoted(in.c)
	}
	return strconv.Itoa(in.c)
}

func (f *function) newTable(in instruction) string {
	var items []string
	if in.op == opTNEW {
		// Room for the list decides the length of a table with holes, such as {a, nil, b}.
		items = slices.Repeat([]string{"nil"}, max(in.d&0x7ff-1, 0))
	} else {
		t := f.object(in.d, tableObject).table
		items = slices.Clone(t.list)
		for i, key := range t.keys {
			items = append(items, "["+key+"] = "+t.values[i])
		}
	}
	text := f.register(in.a) + " = {" + list(items) + "}"
	if c := f.rebuilt[f.pc]; c != nil && c.keyList != "" {
		text += "; " + c.keyList + " = {}"
	}
	return text
}

func (f *function) store(in instruction) string {
	text := f.register(in.b) + "[" + f.key(in) + "] = " + f.register(in.a)
	if c := f.rebuilt[f.pc]; c != nil {
		text += "; " + c.keptKey(f.pc) + " = " + f.key(in)
	}
	return text
}

func (c *constructor) keptKey(pc int) string { return c.keyList + "[" + strconv.Itoa(pc) + "]" }

// storeOpen is TSETM, whose constant has the list's first index in its low bits.
func (f *function) storeOpen(in instruction, open openList) string {
	c, first := f.rebuilt[f.pc], int(uint32(math.Float64bits(pick(f, f.numbers, in.d, "number"))))
	if c == nil || open.base != in.a {
		f.fail("a list of values is stored outside a constructor")
		return ""
	}
	table := f.register(in.a - 1)
	var text strings.Builder
	add := func(parts ...string) bool {
		for _, part := range parts {
			text.WriteString(part)
		}
		return text.Len() <= f.room || f.spend(text.Len())
	}
	// A key that is already in the list would be given twice.
	keep := func(key string) bool {
		index, err := strconv.Atoi(key)
		return err == nil && 0 < index && index < first || add("[", key, "] = ", table, "[", key, "], ")
	}
	add(table, " = {")
	if start := f.code[c.start]; start.op == opTDUP {
		t := f.object(start.d, tableObject).table
		for i := max(first, 1); i <= len(t.list); i++ {
			keep(strconv.Itoa(i))
		}
		for _, key := range t.keys {
			keep(key)
		}
	}
	for _, pc := range c.stores {
		key := c.keptKey(pc)
		if f.code[pc].op != opTSETV {
			key = f.key(f.code[pc])
		}
		if !keep(key) {
			return ""
		}
	}
	for i := 1; i < first; i++ {
		if !add(table, "[", strconv.Itoa(i), "], ") {
			return ""
		}
	}
	return text.String() + open.text + "}"
}
