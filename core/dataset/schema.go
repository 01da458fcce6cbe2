package dataset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/dataset/internal/form"
)

// Limits on the shape of a schema.
const (
	MaxFields = 1 << 17 // fields in one dataset
	MaxDepth  = 64      // parts in one name, and so levels of nesting
)

// Field describes one name in a [Schema].
type Field struct {
	Name string

	// Domain is the domain that the field's items belong to: 0 for the root,
	// and then 1, 2, ... in the order of the lengths fields.
	Domain int

	// Opens is the domain whose lengths the field holds, or 0 if it holds none.
	Opens int
}

// Schema is the tree that a list of field names describes, like Caffe2's
// TreeIterator. It is immutable.
type Schema struct {
	fields  []Field
	byName  map[string]int
	openers []int // for each domain but the root, the index of its lengths field

	// A schema that came from a file has its tree, and what each mask is the mask of.
	tree  *form.Node
	masks map[int]string
}

// NewSchema assigns each name to a domain. Names split at colons. A field
// belongs to the field P:lengths with the longest P that equals its own leading
// parts, and must come after it. A field named just "lengths" makes each record
// a list, of the fields that follow it.
func NewSchema(names ...string) (*Schema, error) {
	if len(names) > MaxFields {
		return nil, fmt.Errorf("%d fields exceed the limit of %d", len(names), MaxFields)
	}
	s := &Schema{fields: make([]Field, len(names)), byName: make(map[string]int, len(names))}
	lists := map[string]int{} // from P to the index of P:lengths
	for i, name := range names {
		if name == "" {
			return nil, errors.New("a field has an empty name")
		}
		if strings.Count(name, ":") >= MaxDepth {
			return nil, fmt.Errorf("field %.60q nests deeper than the limit of %d", name, MaxDepth)
		}
		if _, seen := s.byName[name]; seen {
			return nil, fmt.Errorf("field %q appears twice", name)
		}
		s.byName[name], s.fields[i].Name = i, name
		prefix, isLengths := strings.CutSuffix(name, ":lengths")
		if isLengths {
			lists[prefix] = i
		}
		if isLengths || name == "lengths" {
			s.openers = append(s.openers, i)
			s.fields[i].Opens = len(s.openers)
		}
	}
	for i, name := range names {
		switch owner := s.governor(i, lists); {
		case owner >= 0 && name == "lengths":
			return nil, fmt.Errorf("field %q and field %q would each hold the other's lengths", name, names[owner])
		case owner > i:
			return nil, fmt.Errorf("field %q must come after %q, which holds its lengths", name, names[owner])
		case owner >= 0:
			s.fields[i].Domain = s.fields[owner].Opens
		}
	}
	return s, nil
}

// governor returns the index of the lengths field of field i, or -1.
func (s *Schema) governor(i int, lists map[string]int) int {
	name := s.fields[i].Name
	for end := len(name); end >= 0; end = strings.LastIndexByte(name[:end], ':') {
		if owner, ok := lists[name[:end]]; ok && owner != i {
			return owner
		}
	}
	if owner, ok := s.byName["lengths"]; ok && owner < i {
		return owner
	}
	return -1
}

// Len returns the number of fields.
func (s *Schema) Len() int { return len(s.fields) }

// Field returns field i.
func (s *Schema) Field(i int) Field { return s.fields[i] }

// Names returns the names of the fields, in order.
func (s *Schema) Names() []string {
	names := make([]string, len(s.fields))
	for i, field := range s.fields {
		names[i] = field.Name
	}
	return names
}

// Domains returns the number of domains, including the root.
func (s *Schema) Domains() int { return len(s.openers) + 1 }

// Opener returns the index of the lengths field of a domain other than the root.
func (s *Schema) Opener(domain int) int { return s.openers[domain-1] }

// Index returns the position of the named field, or an error that lists the
// fields that there are.
func (s *Schema) Index(name string) (int, error) {
	if i, ok := s.byName[name]; ok {
		return i, nil
	}
	return 0, fmt.Errorf("no field %q among %s", name, s)
}

// String lists the names, or the first of many.
func (s *Schema) String() string {
	const shown = 20
	names := s.Names()
	if len(names) > shown {
		return fmt.Sprintf("%q and %d more", names[:shown], len(names)-shown)
	}
	return fmt.Sprintf("%q", names)
}

// parent returns the domain whose items own the lists of the given one.
func (s *Schema) parent(domain int) int { return s.fields[s.Opener(domain)].Domain }

func (s *Schema) equal(other *Schema) bool {
	return s == other || slices.Equal(s.fields, other.fields) && (s.tree == nil || other.tree == nil || maps.Equal(s.masks, other.masks))
}

func (s *Schema) checkInhabited() error {
	inhabited := make([]bool, s.Domains())
	for _, field := range s.fields {
		inhabited[field.Domain] = true
	}
	if domain := slices.Index(inhabited[1:], false); domain >= 0 {
		return fmt.Errorf("field %q holds the lengths of no other field", s.fields[s.openers[domain]].Name)
	}
	return nil
}

// governorName returns the name of the lengths field of field i, if it has one.
func (s *Schema) governorName(i int) string {
	if domain := s.fields[i].Domain; domain > 0 {
		return s.fields[s.Opener(domain)].Name
	}
	return ""
}
