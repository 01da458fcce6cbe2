package sig

import (
	"strings"
	"testing"
)

func FuzzParseForm(f *testing.F) {
	for _, params := range []string{"[*r:T] x:T(2) [v:number=1]", "u:'U'|'L' [w:int=u] s:sizes", "h:tds.Hash l:{T} r:..."} {
		f.Add(params)
	}
	f.Fuzz(func(t *testing.T, params string) {
		parsed, err := parseForm(Form{Params: params})
		if err != nil {
			return
		}
		if got, want := len(parsed.params), len(strings.Fields(params)); got != want {
			t.Fatalf("%d parameters, want %d", got, want)
		}
		for i := range parsed.params {
			if text := parsed.describe(&parsed.params[i], noType); !strings.Contains(text, parsed.params[i].name) {
				t.Errorf("parameter %d is described as %q", i, text)
			}
		}
	})
}
