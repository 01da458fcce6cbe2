package repl

import (
	"strings"
	"testing"
)

func TestScan(t *testing.T) {
	for source, want := range map[string]scanned{
		`a = 'x--' .. "\"" -- c`: {code: "a = \"\" .. \"\" \n", literal: `\"`, inComment: true},
		"f[==[ ]] ]==];--[[\n]]": {code: `f"";`},
		`load("dir/fi`:           {code: "load(", literal: "dir/fi", inString: true},
	} {
		if got := scan(source); got != want {
			t.Errorf("scan(%q) = %+v, want %+v", source, got, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(`a = 'x\'' --[=[ ]=] .. "b`)
	f.Fuzz(func(t *testing.T, source string) {
		if s := scan(source); s.inString && !strings.HasSuffix(source, s.literal) || strings.Contains(s.code, "'") {
			t.Errorf("scan(%q) = %+v", source, s)
		}
	})
}
