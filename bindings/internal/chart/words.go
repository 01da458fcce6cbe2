package chart

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// words is what remains to be read of some text in gnuplot's language.
type words []string

var wordPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*|[\[\]():,;\n]|[^\s\[\]():,;"']+|\S`)
})

func wordsOf(text string) (w words) {
	for _, word := range wordPattern().FindAllString(text, -1) {
		if word[0] != '#' {
			w = append(w, word)
		}
	}
	return w
}

// take reads the next word if it is one of some. As in gnuplot's own source, a
// word may be cut short after a dollar sign: "w$ith" stands for w, wi, wit and with.
func (w *words) take(choices ...string) bool {
	for _, choice := range choices {
		least, rest, _ := strings.Cut(choice, "$")
		if len(*w) > 0 && len((*w)[0]) >= len(least) && strings.HasPrefix(least+rest, (*w)[0]) {
			*w = (*w)[1:]
			return true
		}
	}
	return false
}

// number reads the next word if it is a finite number.
func (w *words) number() (float64, bool) {
	if len(*w) == 0 {
		return 0, false
	}
	v, err := strconv.ParseFloat((*w)[0], 64)
	if err != nil || !(math.Abs(v) <= huge) {
		return 0, false
	}
	*w = (*w)[1:]
	return v, true
}

// between reads the next word into v if it is a number within limits.
func (w *words) between(low, high float64, v *float64) bool {
	rest := *w
	number, ok := rest.number()
	if ok = ok && number >= low && number <= high; ok {
		*w, *v = rest, number
	}
	return ok
}

// quoted reads the next word if it is a string.
func (w *words) quoted() (string, bool) {
	if len(*w) == 0 || len((*w)[0]) < 2 || !strings.ContainsRune(`"'`, rune((*w)[0][0])) {
		return "", false
	}
	word := (*w)[0]
	*w = (*w)[1:]
	if text, err := strconv.Unquote(word); err == nil && word[0] == '"' {
		return text, true
	}
	return word[1 : len(word)-1], true
}
