package editor

import (
	"fmt"
	"strings"
)

const mostListed = 400

// Completer returns the unfinished word at the end of line, and the words that
// could stand for it, each of which starts with it. It is called on another
// goroutine, while ReadLine waits.
type Completer func(line string) (word string, candidates []string)

// tabKey completes as a shell does: as far as all candidates agree, and
// otherwise by listing them. readline's own menu cannot scroll.
type tabKey struct{ *Editor }

// Do implements readline.AutoCompleter.
func (e tabKey) Do(runes []rune, cursor int) (insert [][]rune, length int) {
	line := reveal(runes[:cursor])
	if strings.TrimSpace(line[strings.LastIndexByte(line, '\n')+1:]) == "" {
		return [][]rune{{tab}}, 0
	}
	word, candidates := e.complete(line)
	if len(candidates) == 0 {
		return nil, 0
	}
	shared := []rune(candidates[0])
	for _, candidate := range candidates {
		for !strings.HasPrefix(candidate, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	rest := strings.TrimPrefix(string(shared), word)
	if rest == "" && len(candidates) > 1 {
		fmt.Fprint(e.line, columns(candidates, e.width()))
	}
	return [][]rune{disguise(rest)}, 0
}

// columns lays words out in rows that fit the width.
func columns(words []string, width int) string {
	shown, widest := words[:min(len(words), mostListed)], 0
	for _, word := range shown {
		widest = max(widest, len(word)+2)
	}
	perRow := max(width/widest, 1)
	var out strings.Builder
	for i, word := range shown {
		if (i+1)%perRow == 0 || i == len(shown)-1 {
			out.WriteString(word + "\n")
		} else {
			fmt.Fprintf(&out, "%-*s", widest, word)
		}
	}
	if len(words) > len(shown) {
		fmt.Fprintf(&out, "... %d more\n", len(words)-len(shown))
	}
	return out.String()
}
