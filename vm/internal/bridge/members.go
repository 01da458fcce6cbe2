package bridge

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// members are the names under which scripts see a type's fields and methods.
type members struct {
	fields  map[string][]int
	listed  []string // the fields' usual names, in order
	methods map[string]int
	encoded []encodedField
}

// encodedField is a field as cjson writes it.
type encodedField struct {
	name     string
	index    []int
	optional bool
}

// known caches members by type, for all VMs.
var known sync.Map

func membersOf(t reflect.Type) *members {
	if m, ok := known.Load(t); ok {
		return m.(*members)
	}
	m := &members{fields: map[string][]int{}, methods: map[string]int{}}
	if t.Kind() == reflect.Struct {
		m.addFields(t)
	}
	for method := range t.Methods() {
		for _, name := range spellings(method.Name) {
			m.methods[name] = method.Index
		}
	}
	known.Store(t, m)
	return m
}

func (m *members) addFields(t reflect.Type) {
	var hidden, unencoded [][]int
	for _, field := range reflect.VisibleFields(t) {
		names, tag := spellings(field.Name), field.Tag.Get("lua")
		inside := func(outer []int) bool { return slices.Equal(outer, field.Index[:min(len(outer), len(field.Index))]) }
		if tag == "-" {
			hidden = append(hidden, field.Index)
		} else if tag != "" {
			names = []string{tag}
		}
		if !field.IsExported() && field.Tag.Get("json") == "-" {
			unencoded = append(unencoded, field.Index)
		}
		if !field.IsExported() || slices.ContainsFunc(hidden, inside) {
			continue
		}
		encodedName, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if encodedName == "-" {
			unencoded = append(unencoded, field.Index)
		} else if encodedName != "" && tag == "" {
			defer m.alias(encodedName, field.Index)
		}
		if _, taken := m.fields[names[0]]; !taken && !field.Anonymous {
			if m.listed = append(m.listed, names[0]); !slices.ContainsFunc(unencoded, inside) {
				m.encoded = append(m.encoded, encodedField{cmp.Or(encodedName, names[0]), field.Index, strings.Contains(options, "omit")})
			}
		}
		for _, name := range names {
			if _, taken := m.fields[name]; !taken || tag != "" {
				m.fields[name] = field.Index
			}
		}
	}
}

// alias gives a field another name, unless that is some field's own.
func (m *members) alias(name string, index []int) {
	if _, taken := m.fields[name]; !taken {
		m.fields[name] = index
	}
}

// spellings returns the names of a Go member, the usual one first: urlPath,
// URLPath, and gopher-luar's uRLPath.
func spellings(name string) []string {
	letters := []rune(name)
	capitals := slices.IndexFunc(letters, func(c rune) bool { return !unicode.IsUpper(c) })
	if capitals < 0 || string(letters[capitals:]) == "s" { // ID, IDs
		capitals = len(letters)
	} else if capitals > 1 && unicode.IsLower(letters[capitals]) {
		capitals-- // The last one starts the next word.
	}
	lower := func(n int) string { return strings.ToLower(string(letters[:n])) + string(letters[n:]) }
	return []string{lower(capitals), name, lower(1)}
}
