package bytecode

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Origin is where a function's source is. A prototype has no field for it, so
// it rides as the last constant, which no instruction loads.
type Origin struct {
	lua.LNilType

	// Chunk is the chunk's name as load was given it, such as "@main.lua".
	Chunk string
	// Source is all that was compiled. The function is Source[Start:End], from
	// the parenthesis before its parameters to its "end".
	Source     string
	Start, End int
	Form       Form
}

// Form is the way in which a function was written.
type Form byte

// The forms of a function.
const (
	Plain  Form = iota
	Method      // with a colon, and so a parameter self
	Main        // a whole chunk
)

// OriginOf returns a function's origin, or nil if another compiler made it.
func OriginOf(proto *lua.FunctionProto) *Origin {
	if len(proto.Constants) == 0 {
		return nil
	}
	origin, _ := proto.Constants[len(proto.Constants)-1].(*Origin)
	return origin
}

// ShortName returns a chunk's name as messages show it.
func ShortName(chunk string) string {
	if strings.HasPrefix(chunk, "=") || strings.HasPrefix(chunk, "@") {
		return chunk[1:]
	}
	const room = 45
	shown := chunk[:min(len(chunk), room)]
	if end := strings.IndexFunc(shown, func(c rune) bool { return c < ' ' }); end >= 0 {
		shown = shown[:end]
	}
	if len(shown) < len(chunk) {
		shown += "..."
	}
	return `[string "` + shown + `"]`
}
