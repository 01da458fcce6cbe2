package tds

import (
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/work"
)

// Join returns elements from up to to, with separator between them. format gives
// the text of any element that is not a string, and of the nils outside the Vec.
func (v *Vec) Join(env *work.Env, separator string, from, to int, format func(elem.Value) (string, error)) ([]byte, error) {
	j := joiner{env: env, separator: separator}
	for i := from; i < to && j.err == nil; j.note(env.Err()) {
		if copied := v.joinStrings(&j, i, min(to, i+pollEvery)); copied > 0 {
			i += copied
			continue
		}
		value, _ := v.Get(i)
		part, err := format(value)
		j.note(err)
		j.add(part)
		i++
	}
	return j.text, j.err
}

// joinStrings adds the run of strings that starts at from, and returns its length.
func (v *Vec) joinStrings(j *joiner, from, to int) int {
	v.mu.Lock()
	defer v.mu.Unlock()
	if from == 0 && to >= min(len(v.cells), pollEvery) {
		// This is the whole text if all are strings. If it is refused, less may do.
		j.text, _ = grow.Room(j.env, j.text, min(v.store.strings.live+len(v.cells)*len(j.separator), 64*pollEvery))
	}
	i := from
	for ; i >= 0 && i < min(to, len(v.cells)) && v.cells[i].isString(); i++ {
		j.add(v.store.strings.text(v.cells[i].payload()))
	}
	return i - from
}

// A joiner builds text, and does nothing after its first error.
type joiner struct {
	env       *work.Env
	separator string
	text      []byte
	started   bool
	err       error
}

func (j *joiner) note(err error) {
	if j.err == nil {
		j.err = err
	}
}

func (j *joiner) add(part string) {
	if need := len(j.separator) + len(part); need > cap(j.text)-len(j.text) && j.err == nil {
		j.text, j.err = grow.Room(j.env, j.text, need)
	}
	if j.err != nil {
		return
	}
	if j.started {
		j.text = append(j.text, j.separator...)
	}
	j.text, j.started = append(j.text, part...), true
}
