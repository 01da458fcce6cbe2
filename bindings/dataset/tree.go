package dataset

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/elem"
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
	fields, domains := c.L.NewTable(), c.L.NewTable()
	members := make([]*lua.LTable, schema.Domains())
	for i := range members {
		domain := c.L.NewTable()
		if i > 0 {
			opener := schema.Field(schema.Opener(i))
			domain.RawSetString("lengths", lua.LString(opener.Name))
			domain.RawSetString("parent", lua.LNumber(opener.Domain+1))
		}
		members[i] = c.L.NewTable()
		domain.RawSetString("fields", members[i])
		domains.Append(domain)
	}
	for i := range schema.Len() {
		field := schema.Field(i)
		entry := describeField(c.L, field)
		if columns != nil {
			describeColumn(c.L, entry, columns[i])
		}
		if name, isMask := masks[field.Name]; isMask {
			entry.RawSetString("masks", lua.LString(name))
		}
		fields.Append(entry)
		members[field.Domain].Append(lua.LString(field.Name))
	}
	return c.Return(fields, domains)
}

func describeField(L *lua.LState, field dataset.Field) *lua.LTable {
	entry := L.CreateTable(0, 8)
	entry.RawSetString("name", lua.LString(field.Name))
	entry.RawSetString("domain", lua.LNumber(field.Domain+1))
	if field.Opens > 0 {
		entry.RawSetString("opens", lua.LNumber(field.Opens+1))
	}
	return entry
}

func describeColumn(L *lua.LState, entry *lua.LTable, column dataset.Column) {
	entry.RawSetString("type", typeName(column.Type()))
	if logical := column.Logical().String(); logical != "" {
		entry.RawSetString("logical", lua.LString(logical))
	}
	entry.RawSetString("shape", numbers(L, column.Shape()))
	entry.RawSetString("size", lua.LNumber(column.Len()))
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
	fields := c.L.NewTable()
	for _, place := range w.Fields() {
		data, err := valueOf(c.L, c.State, place.Items)
		if err != nil {
			return err
		}
		entry := describeField(c.L, place.Field)
		describeColumn(c.L, entry, place.Items)
		entry.RawSetString("offset", lua.LNumber(place.Offset))
		entry.RawSetString("data", data)
		fields.Append(entry)
		fields.RawSetString(place.Field.Name, entry)
	}
	return c.Return(fields)
}
