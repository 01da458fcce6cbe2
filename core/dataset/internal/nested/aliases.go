package nested

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/wicklua/wick/core/dataset"
)

// Aliases restore the fields of a dataset whose names or order are not those
// that its tree implies, such as x:lengths followed by x:p. Each is the implied
// name and the real one, and they come in the real order.
type Aliases [][2]string

// AliasesKey is the key of the metadata in which a file keeps its Aliases.
const AliasesKey = "wick.fields"

const aliasesVersion = 1

type savedAliases struct {
	Version int     `json:"version"`
	Fields  Aliases `json:"fields"`
}

// Encode returns the aliases as JSON.
func (a Aliases) Encode() string {
	text, _ := json.Marshal(savedAliases{aliasesVersion, a}) // strings and numbers cannot fail
	return string(text)
}

// DecodeAliases reads what Encode wrote, and takes "" for none.
func DecodeAliases(text string) (Aliases, error) {
	if text == "" {
		return nil, nil
	}
	var saved savedAliases
	if err := json.Unmarshal([]byte(text), &saved); err != nil {
		return nil, fmt.Errorf("corrupt: the metadata %s: %w", AliasesKey, err)
	}
	if saved.Version != aliasesVersion {
		return nil, fmt.Errorf("the metadata %s has version %d, where this program reads version %d", AliasesKey, saved.Version, aliasesVersion)
	}
	return saved.Fields, nil
}

// A savedNode is a leaf, list or struct of a file that has aliases.
type savedNode struct {
	// name is the real one. It goes to one node only, and the others get "": under
	// x:lengths and x:p, the struct around p would be x, which is the list.
	name string
	rank int // the place of its first field among the aliases
}

// nodes returns what the aliases say of each node, by its implied name.
func (a Aliases) nodes() map[string]savedNode {
	nodes, taken := map[string]savedNode{}, map[string]bool{}
	claim := func(implied, name string, rank int) {
		if _, seen := nodes[implied]; seen {
			return
		}
		if taken[name] {
			name = ""
		}
		nodes[implied], taken[name] = savedNode{name, rank}, true
	}
	for rank, alias := range a {
		if list, ok := strings.CutSuffix(alias[0], ":lengths"); ok {
			claim(list, listName(alias[1]), rank)
		}
	}
	for rank, alias := range a {
		claim(alias[0], alias[1], rank)
	}
	for rank, alias := range a {
		implied, name := alias[0], alias[1]
		for range min(strings.Count(implied, ":"), dataset.MaxDepth) {
			cut := strings.LastIndexByte(implied, ':')
			outer, same := strings.CutSuffix(name, implied[cut:])
			if !same {
				outer = ""
			}
			implied, name = implied[:cut], outer
			claim(implied, name, rank)
		}
	}
	return nodes
}

// listName returns the name of the list whose lengths are in a field.
func listName(lengths string) string {
	return strings.TrimSuffix(strings.TrimSuffix(lengths, "lengths"), ":")
}
