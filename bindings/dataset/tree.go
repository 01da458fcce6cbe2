package dataset

import (
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/machine"
)

func describeNames(c *sig.Call) error {
	names, err := namesOf(c.Value(0))
	if err != nil {
		return err
	}
	schema, err := dataset.NewSchema(names...)
	if err != nil {
		return err
	}
	return describe(c, schema, nil, nil)
}

func describeDataset(c *sig.Call, d *dataset.Dataset) error {
	d = d.Snapshot()
	return describe(c, d.Schema(), d.Columns(), d.Masks())
}

// describe returns a list of the fields and one of the domains, with the root first.
func describe(c *sig.Call, schema *dataset.Schema, columns []dataset.Column, masks map[string]string) error {
	fields, domains := machine.NewTable(0, 0), machine.NewTable(0, 0)
	members := make([]*machine.Table, schema.Domains())
	for i := range members {
		domain := machine.NewTable(0, 0)
		if i > 0 {
			opener := schema.Field(schema.Opener(i))
			domain.SetString("lengths", machine.String(opener.Name))
			domain.SetString("parent", machine.Int(opener.Domain+1))
		}
		members[i] = machine.NewTable(0, 0)
		domain.SetString("fields", members[i].Value())
		domains.Append(domain.Value())
	}
	for i := range schema.Len() {
		field := schema.Field(i)
		entry := describeField(c.L, field)
		if columns != nil {
			describeColumn(c.L, entry, columns[i])
		}
		if name, isMask := masks[field.Name]; isMask {
			entry.SetString("masks", machine.String(name))
		}
		fields.Append(entry.Value())
		members[field.Domain].Append(machine.String(field.Name))
	}
	return c.Return(fields.Value(), domains.Value())
}

func describeField(L *machine.Thread, field dataset.Field) *machine.Table {
	entry := machine.NewTable(0, 8)
	entry.SetString("name", machine.String(field.Name))
	entry.SetString("domain", machine.Int(field.Domain+1))
	if field.Opens > 0 {
		entry.SetString("opens", machine.Int(field.Opens+1))
	}
	return entry
}

func describeColumn(L *machine.Thread, entry *machine.Table, column dataset.Column) {
	entry.SetString("type", machine.String(typeName(column.Type())))
	if logical := column.Logical().String(); logical != "" {
		entry.SetString("logical", machine.String(logical))
	}
	entry.SetString("shape", numbers(L, column.Shape()).Value())
	entry.SetString("size", machine.Int(column.Len()))
}

func walkerClass() sig.Class {
	const self = "walker:dataset.Walker"
	return sig.Class{
		Name: "dataset.Walker",
		Doc:  "A place in a dataset, which moves one record at a time.",
		Methods: []sig.Func{
			sig.Method("advance", self, "Moves to the next record, and returns whether there is one.",
				func(c *sig.Call, w *dataset.Walker) error { return c.ReturnBool(w.Advance()) }),
			sig.Method("fields", self, "Returns the name, type, shape, size, offset and data of each field of this record, by position and by name.", walkerFields),
			sig.Method("__len__", self, "Returns the number of records: #walker.",
				func(c *sig.Call, w *dataset.Walker) error { return c.ReturnInt(w.Len()) }),
		},
		Type: &elem.Type{Name: "dataset.Walker"},
	}
}

func walkerFields(c *sig.Call, w *dataset.Walker) error {
	fields := machine.NewTable(0, 0)
	for _, place := range w.Fields() {
		data, err := valueOf(c.L, c.State, place.Items)
		if err != nil {
			return err
		}
		entry := describeField(c.L, place.Field)
		describeColumn(c.L, entry, place.Items)
		entry.SetString("offset", machine.Int(place.Offset))
		entry.SetString("data", data)
		fields.Append(entry.Value())
		fields.SetString(place.Field.Name, entry.Value())
	}
	return c.Return(fields.Value())
}
