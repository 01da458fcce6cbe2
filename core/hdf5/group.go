package hdf5

import (
	"io/fs"
	"strings"
)

// A node is a group, a dataset or a named type.
type node struct {
	header
	id      int
	kind    Kind
	address uint64
	parent  *node // the group where it was first found
	changed bool  // since the last flush; if so, the parent is too

	// These are read when first needed.
	links   map[string]*link
	dataset *dataset
}

// A link is an entry of a group.
type link struct {
	address uint64
	node    *node  // once it has been followed
	target  string // the path, if the link is soft
	refused error  // why it cannot be followed
	message []byte // as the file had it, in a group of the newer kind
}

// The kinds of link.
const hardLink, softLink = 0, 1

// mostHops is how many soft links a path may pass through, as in HDF5's library.
const mostHops = 16

func (s *snapshot) newNode(kind Kind, parent *node) *node {
	s.count++
	n := &node{header: header{linkCount: 1}, id: s.count, kind: kind, parent: parent, address: undefined, changed: true}
	if kind == Group {
		n.links = map[string]*link{}
	}
	return n
}

func (j job) node(address uint64, parent *node) *node {
	if n := j.nodes[address]; n != nil {
		return n
	}
	j.count++
	n := &node{header: j.header(address), id: j.count, address: address, parent: parent}
	switch {
	case n.find(symbolTableMessage) != nil || n.find(linkInfoMessage) != nil:
		n.kind = Group
	case n.find(layoutMessage) != nil:
		n.kind = Dataset
	case n.find(datatypeMessage) != nil:
		n.kind = NamedType
	default:
		j.damaged(address, "an object is neither a group nor a dataset")
	}
	j.nodes[address] = n
	return n
}

func names(path string) []string {
	var parts []string
	for name := range strings.SplitSeq(path, "/") {
		if name != "" && name != "." {
			parts = append(parts, name)
		}
	}
	return parts
}

// lookup returns the node at a path, with its links or its dataset read.
func (j job) lookup(path string) *node {
	j.mu.Lock()
	defer j.mu.Unlock()
	hops := 0
	n := j.descend(j.root, path, &hops)
	if n.kind == Dataset && n.dataset == nil {
		n.dataset = j.dataset(n)
	}
	return n
}

func (j job) descend(n *node, path string, hops *int) *node {
	if strings.HasPrefix(path, "/") {
		n = j.root
	}
	for _, name := range names(path) {
		l := j.linksOf(n)[name]
		switch {
		case l == nil:
			check(refusal{"no such child '" + name + "'", fs.ErrNotExist})
		case l.refused != nil:
			check(l.refused)
		case l.target != "":
			if *hops++; *hops > mostHops {
				fail("the soft link '%s' leads in a circle", name)
			}
			n = j.descend(n, l.target, hops)
			continue
		case l.node == nil:
			l.node = j.node(l.address, n)
		}
		n = l.node
	}
	return n
}

// linksOf returns the entries of a group, and none for anything else.
func (j job) linksOf(n *node) map[string]*link {
	if n.links != nil || n.kind != Group {
		return n.links
	}
	links := map[string]*link{}
	add := func(f *fields, name string, l *link) {
		if name == "" || name == "." || strings.Contains(name, "/") || links[name] != nil {
			f.damaged("has the name %.60q", name)
		}
		links[name] = l
	}
	if f := j.content(&n.header, symbolTableMessage, "a group's table"); f != nil {
		j.symbolTable(n, f, add)
	} else {
		for _, f := range j.members(n, linkMessage) {
			name, l := parseLink(f)
			add(f, name, l)
		}
	}
	n.links = links
	return links
}

// members returns the links or the attributes of a node, which are messages in
// its header or, if they are many, in a heap that a tree indexes.
func (j job) members(n *node, kind int) (members []*fields) {
	what, infoKind, orderSize, idAt := "a link", linkInfoMessage, 8, 4
	if kind == attributeMessage {
		what, infoKind, orderSize, idAt = "an attribute", attributeInfoMessage, 2, 0
	}
	for _, m := range n.messages {
		if m.kind == kind && m.flags&isShared != 0 {
			check(unsupported("a table of shared messages"))
		} else if m.kind == kind {
			members = append(members, j.fields(m, what))
		}
	}
	info := j.content(&n.header, infoKind, what+"'s index")
	if info == nil {
		return members
	}
	if info.skip(1).int(1)&1 != 0 {
		info.skip(orderSize)
	}
	if address := info.address(); address != undefined {
		heap, total := j.fractalHeap(address), uint64(0)
		j.walkTree2(j.tree2(info.address()), func(record *fields) {
			member := j.heapObject(heap, record.skip(idAt), what)
			if total += uint64(len(member.data)); total > j.end {
				record.damaged("leads to more than the file holds")
			}
			members = append(members, member)
		})
	}
	return members
}

// The flags of a link message.
const (
	linkHasOrder   = 0x04
	linkHasKind    = 0x08
	linkHasCharset = 0x10
)

func parseLink(f *fields) (string, *link) {
	f.version(1, 1)
	flags, kind, l := f.int(1), hardLink, &link{message: f.data}
	if flags&linkHasKind != 0 {
		kind = f.int(1)
	}
	f.skip((flags&linkHasOrder)/linkHasOrder*8 + (flags&linkHasCharset)/linkHasCharset)
	name := string(f.bytes(int(f.uint(1 << (flags & sizeWidthBits)))))
	switch kind {
	case hardLink:
		l.message = f.data[:f.at] // the address changes if the object does
		l.address = f.address()
	case softLink:
		l.target = string(f.bytes(f.int(2)))
	default:
		l.refused = unsupported("the external link '%s'", name)
	}
	return name, l
}

const symbolicEntry = 2

// symbolTable reads a group of the older kind: a tree of lists of entries, whose names are in a heap.
func (j job) symbolTable(n *node, f *fields, add func(*fields, string, *link)) {
	tree, heapAddress := f.address(), f.address()
	head := j.block(heapAddress, uint64(8+2*j.lengthSize+j.addressSize), "HEAP", "a group's heap").skip(4)
	size := head.length()
	heap := j.block(head.skip(j.lengthSize).address(), size, "", "a group's heap")
	n.blocks = append(n.blocks, extent{heapAddress, uint64(head.at)}, extent{heap.start, size})
	unread := heap.left()
	text := func(offset uint64) string {
		heap.at = 0
		name := heap.skip(int(offset)).name()
		if unread -= len(name); unread < 0 {
			heap.damaged("has names that overlap")
		}
		return name
	}
	const what = "a group's entries"
	entrySize := j.lengthSize + j.addressSize + 24
	j.walkTree1(tree, j.groupShape(), &n.blocks, func(_ *fields, address uint64) {
		count := j.block(address, 8, "SNOD", what).skip(2).int(2)
		entries := j.block(address, uint64(8+count*entrySize), "SNOD", what).skip(4)
		n.blocks = append(n.blocks, extent{address, uint64(8 + 2*j.symbolK*entrySize)})
		for range count {
			entry := entries.part(entrySize, "a group's entry")
			name, l := text(entry.length()), &link{address: entry.address()}
			if entry.int(4) == symbolicEntry {
				l.target = text(entry.skip(4).uint(4))
			}
			add(entry, name, l)
		}
	})
}
