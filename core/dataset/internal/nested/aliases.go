package nested

import (
	"encoding/json"
	"fmt"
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
