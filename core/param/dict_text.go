package param

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/wicklua/wick/core/param/internal/catalog"
	"github.com/wicklua/wick/core/work"
)

// An array's key is arrayKey less its id, and in binary a string's is
// stringKey less its id. The key endKey closes a binary dictionary.
const (
	arrayKey  = -23300
	stringKey = -23400
	endKey    = -233
)

// ParseDict reads text such as "0=100 1=1.25 -23303=2,0.1,0.2". Each value has
// the type that it is written with. The type of layer may be "".
func ParseDict(env *work.Env, text, layerType string) (*Dict, error) {
	if err := env.Allow(len(text), 4); err != nil {
		return nil, err
	}
	s, d := newScanner(env, text), NewDict(layerType)
	d.entries = make([]entry, 0, min(strings.Count(text, "="), catalog.IDs))
	for s.more() {
		var err error
		if d.entries, err = s.entries(d.entries, d.layer); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// entries adds the entries in the rest of the line.
func (s *scanner) entries(entries []entry, layer *catalog.Type) ([]entry, error) {
	var seen uint32
	for i := range entries {
		seen |= 1 << entries[i].id
	}
	for s.moreInLine() {
		e, err := entry{}, s.poll()
		if id, n, ok := s.smallEntry(); ok {
			e.id, e.Value = id, Int(n)
		} else if err == nil {
			e, err = s.entry(layer)
		}
		if err != nil {
			return nil, err
		}
		if e.repeated = seen&(1<<e.id) != 0; e.repeated {
			entries = put(entries, e)
		} else {
			entries, seen = append(entries, e), seen|1<<e.id
		}
	}
	return entries, nil
}

// smallEntry reads an entry that is only digits on both sides, as nine in ten are.
func (s *scanner) smallEntry() (id uint8, n int32, ok bool) {
	key, equals := s.digitsAt(s.at)
	if equals == s.at || key >= catalog.IDs || equals == len(s.text) || s.text[equals] != '=' {
		return 0, 0, false
	}
	n, end := s.digitsAt(equals + 1)
	if end == equals+1 || end < len(s.text) && !isBlank(s.text[end]) {
		return 0, 0, false
	}
	s.at = end
	return uint8(key), n, true
}

// entry reads an entry of any kind.
func (s *scanner) entry(layer *catalog.Type) (entry, error) {
	at := s.at
	id, isCounted, err := s.key()
	if err != nil {
		return entry{}, s.failAt(at, err)
	}
	var v Value
	if s.misread = false; isCounted {
		v, at, err = s.countedArray(layer.Field(id).Kind)
	} else {
		v, at, err = s.value(layer.Field(id).Kind)
	}
	if err != nil {
		return entry{}, s.failAt(at, fmt.Errorf("%s: %w", describeID(layer, id), err))
	}
	return entry{Value: v, id: uint8(id), misread: s.misread}, nil
}

// key reads up to and including the equals sign.
func (s *scanner) key() (id int, isCounted bool, err error) {
	start := s.at
	token := s.until('=')
	key, ok := parseInt(token)
	if !ok || s.peek() != '=' {
		s.at = start
		return 0, false, fmt.Errorf("id=value is expected, with no blanks in it, but found %s", quote(s.word()))
	}
	s.at++
	switch {
	case 0 <= key && key < catalog.IDs:
		return int(key), false, nil
	case arrayKey-catalog.IDs < key && key <= arrayKey:
		return int(arrayKey - key), true, nil
	case key < arrayKey && key > stringKey:
		return 0, false, fmt.Errorf("key %d: %w", key, idRangeError(int(arrayKey-key)))
	}
	return 0, false, fmt.Errorf("id %.20s is outside the range 0..%d", token, catalog.IDs-1)
}

// value reads anything but a counted array. Like the functions below, it also
// returns the place that an error is about.
func (s *scanner) value(want catalog.Kind) (v Value, at int, err error) {
	at = s.at
	first := s.peek()
	switch {
	case isBlank(first):
		return v, at, errors.New("the value is missing")
	case first == '"':
		v, err = s.quoted()
		return v, at, err
	}
	token := s.until(',')
	if isLetter(first) {
		if _, isNumber := nonFinite(token); !isNumber || want == catalog.String {
			s.at = at
			v, err = stringValue(s.word())
			return v, at, err
		}
	}
	if v, err = s.number(token); err != nil || s.peek() != ',' {
		return v, at, err
	}
	return s.plainArray(v)
}

func stringValue(text string) (Value, error) {
	if !spellable(text) {
		return Value{}, errUnspellable
	}
	if err := checkStringLen(len(text)); err != nil {
		return Value{}, err
	}
	return String(strings.Clone(text)), nil
}

func (s *scanner) quoted() (Value, error) {
	rest := s.text[s.at+1:]
	end := strings.IndexAny(rest, "\"\n\r")
	if end < 0 || rest[end] != '"' {
		return Value{}, errors.New("the string has no closing quote")
	}
	if s.at += end + 2; !isBlank(s.peek()) {
		return Value{}, fmt.Errorf("%s follows the closing quote", quote(s.word()))
	}
	return stringValue(rest[:end])
}

// plainArray reads on from the comma after the first element, which types them all.
func (s *scanner) plainArray(first Value) (v Value, at int, err error) {
	s.array.add(first)
	for s.peek() == ',' {
		if s.at++; isBlank(s.peek()) {
			break
		}
		at = s.at
		token := s.until(',')
		if _, whole := parseInt(token); whole && first.kind == KindFloat {
			token += "."
		}
		if v, err = s.element(token); err != nil {
			return v, at, err
		}
		if v.kind != first.kind {
			return v, at, fmt.Errorf("%s is a float, but the first element made this an array of ints", token)
		}
	}
	return s.array.finish(KindInts), at, nil
}

func (s *scanner) countedArray(want catalog.Kind) (v Value, at int, err error) {
	start := s.at
	if v, ok := s.smallArray(); ok {
		return v, start, nil
	}
	token := s.until(',')
	count, ok := parseInt(token)
	if !ok || count < 0 || count > maxArray {
		return v, start, fmt.Errorf("the array must start with a count in the range 0..%d, not %s", maxArray, quote(token))
	}
	for s.peek() == ',' {
		s.at++
		at = s.at
		if s.array.len() == int(count) {
			return v, at, fmt.Errorf("the array goes on after its count of %s", counted(count, "element"))
		}
		if _, err = s.element(s.until(',')); err != nil {
			return v, at, err
		}
	}
	if s.array.len() < int(count) {
		return v, s.at, fmt.Errorf("the array has %s, but its count is %d", counted(s.array.len(), "element"), count)
	}
	if want == catalog.Floats {
		return s.array.finish(KindFloats), start, nil
	}
	return s.array.finish(KindInts), start, nil
}

// smallArray reads a short counted array that is only digits, as shape hints are.
func (s *scanner) smallArray() (Value, bool) {
	var words [4 * 32]byte
	count, at := s.digitsAt(s.at)
	if count == 0 || int(count) > len(words)/4 {
		return Value{}, false
	}
	for i := range count {
		if at == len(s.text) || s.text[at] != ',' {
			return Value{}, false
		}
		n, end := s.digitsAt(at + 1)
		if end == at+1 {
			return Value{}, false
		}
		binary.LittleEndian.PutUint32(words[4*i:], uint32(n))
		at = end
	}
	if at < len(s.text) && !isBlank(s.text[at]) {
		return Value{}, false
	}
	s.at = at
	return Value{kind: KindInts, word: uint32(count), data: string(words[:4*count])}, true
}

// element adds a number to the array that is being read.
func (s *scanner) element(token string) (Value, error) {
	v, err := s.number(token)
	if err != nil {
		return v, err
	}
	if s.array.add(v); s.array.len() > maxArray {
		return v, checkArrayLen(s.array.len())
	}
	return v, s.poll()
}
