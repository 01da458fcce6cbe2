package dataset

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// An adapter applies the options to the chunks of a .t7 file, which has fields
// where other formats have a tree.
type adapter struct {
	env *work.Env
	ReadOptions
	binary map[string]bool // the strings that the first chunk showed not to be text
}

func (a *adapter) adapt(d *Dataset) (_ *Dataset, err error) {
	if len(a.Part.Keys) > 0 {
		return nil, errors.New("its folders have keys, which need the format of package t7file")
	}
	schema := d.Schema()
	for name := range a.Types {
		if len(schema.under(name)) == 0 {
			_, err := schema.Index(name)
			return nil, fmt.Errorf("the option types: %w", err)
		}
	}
	if len(a.Fields) > 0 {
		if d, err = d.Select(a.env, a.Fields...); err != nil {
			return nil, err
		}
	}
	c, first := d.contents(), a.binary == nil
	if c.columns = slices.Clone(c.columns); first {
		a.binary = map[string]bool{}
	}
	for i, field := range c.schema.fields {
		column := &c.columns[i]
		if first && column.Sort() == (Sort{Type: String}) && !column.IsText() {
			a.binary[field.Name] = true
		}
		sort, asked := a.SortOf(field.Name)
		switch {
		case asked && field.Opens == 0:
		case a.binary[field.Name]:
			sort = Logical{Meaning: Binary}.Sort()
		default:
			sort = column.Sort()
		}
		if *column, err = column.Cast(a.env, sort, Casting{Round: a.Round}); err != nil {
			return nil, fmt.Errorf("field %q: %w", field.Name, err)
		}
	}
	return &Dataset{current: c}, nil
}

// Repeat returns a column of n items that all have the value that text spells,
// in the type with the given name.
func Repeat(env *work.Env, text, typ string, n int) (Column, error) {
	sort, err := ParseSort(typ)
	if err != nil {
		return Column{}, err
	}
	texts, err := utf8buf.Of(env, text)
	if err != nil {
		return Column{}, err
	}
	one, err := FromStrings(texts).Cast(env, sort, Casting{})
	if err != nil {
		return Column{}, err
	}
	spans, err := work.Make[span](env, n)
	if err != nil {
		return Column{}, err
	}
	for i := range spans {
		spans[i].To = 1
	}
	return one.gather(env, spans, n, true)
}

// IsText reports whether every string in c is UTF-8.
func (c Column) IsText() bool {
	texts := c.Strings()
	for i := range texts.Len() {
		if text := texts.At(i); len(text) > 0 && !utf8.RuneStart(text[0]) {
			return false
		}
	}
	return utf8.Valid(texts.Data())
}
