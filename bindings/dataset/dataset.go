package dataset

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wicklua/wick/bindings/internal/indices"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

func datasetClass() sig.Class {
	const self = "ds:dataset.Dataset"
	return sig.Class{
		Name: "dataset.Dataset",
		Doc:  "Nested records, held as a list of named columns.",
		Methods: []sig.Func{
			sig.Method("__len__", self, "Returns the number of records: #ds.",
				func(c *sig.Call, d *dataset.Dataset) error { return c.ReturnInt(d.Len()) }),
			sig.Method("fields", self, "Returns the names of the fields, in order.",
				func(c *sig.Call, d *dataset.Dataset) error { return c.Return(texts(c.L, d.Schema().Names()).Value()) }),
			sig.Method("schema", self, "Returns the fields, each with its type, logical type, item shape, size and domain, and then the domains.", describeDataset),
			sig.Method("column", self+" name:string", "Returns a field as a tensor or a tds.Utf8Buffer, without copying.", column),
			sig.Method("nulls", self, "Returns a table from each field that has a mask to its number of nulls.", nulls),
			sig.Method("select", self+" names:string|table", "Returns a view of the given fields and all that is under them.", selectFields),
			sig.Method("with", self+" fields:table", "Returns a view with more fields: {name, column} pairs that have an item for each record.", with),
			sig.Method("narrow", self+" first:index count:int", "Returns a view of count records from first on.",
				func(c *sig.Call, d *dataset.Dataset) error {
					return c.ReturnObject(d.Slice(c.Int(1), c.Int(1)+c.Int(2)))
				}),
			sig.Method("take", self+" indices:Tensor|table", "Returns a copy of the records at the given indices, which may repeat.", take),
			sig.Method("clone", self, "Returns a copy that shares no memory.",
				func(c *sig.Call, d *dataset.Dataset) error { return c.ReturnObject(dataset.Concat(c.Env, d)) }),
			sig.Method("cursor", self+" [options:table]", "Returns a cursor, over the records as they are stored or as the options order them.", newCursor),
			sig.Method("batches", self+" size:int [options:table]", "Returns an iterator over batches, which the options can shuffle, sort and shard.", batches),
			sig.Method("walker", self, "Returns a walker that stands on the first record.",
				func(c *sig.Call, d *dataset.Dataset) error { return c.ReturnObject(d.Walker(), nil) }),
			sig.Method("offsets", self, "Returns the offset matrix: row k has, for each domain, the number of items before record k.", offsets),
			sig.Method("sortAndShuffle", self+" [options:table]", "Returns a permutation of the records, as Caffe2's SortAndShuffle makes it.", sortAndShuffle),
			sig.Method("append", "*"+self+" other:dataset.Dataset|table", "Adds the records of a dataset or of {name, column} pairs: all of them or, after an error, none.", appendRecords),
			sig.Method("trim", "*"+self+" multiple:int", "Drops the last records, so that their number is a multiple of the given one.",
				func(c *sig.Call, d *dataset.Dataset) error { return d.Trim(c.Int(1)) }),
			sig.Method("pack", self+" [whole:bool]", "Returns a list with a copy of each record as a dataset, or with one copy of the whole.", pack),
			sig.Method("pad", self+" name:string [options:table]", "Returns a list field as a matrix with a row for each list, and the lengths of those.", pad),
			sig.Method("record", self+" i:index [options:table]", "Returns one record as a Lua table.", oneRecord),
			sig.Method("toRecords", self+" [options:table]", "Returns every record as a Lua table.", toRecords),
			sig.Method("json", self, "Returns the records as the text of a JSON Lines file.", toJSON),
			sig.Method("save", self+" path:string [options:table]", "Writes a file, whole or not at all. The format follows the extension.", save),
			sig.Method("__ipairs", self, "Visits each record as a Lua table: ipairs(ds).", eachRecord),
			sig.Method("__tostring__", self, "Returns the number of records, and each field's type and size.", summary),
		},
		Type: new(dataset.DatasetType()),
	}
}

func column(c *sig.Call, d *dataset.Dataset) error {
	found, err := d.Column(c.String(1))
	if err != nil {
		return err
	}
	return returnColumn(c, found)
}

func nulls(c *sig.Call, d *dataset.Dataset) error {
	table, counts := machine.NewTable(0, 0), d.Nulls()
	masks := d.Masks()
	for _, field := range d.Schema().Names() {
		if name, isMask := masks[field]; isMask {
			table.SetString(name, machine.Int(counts[name]))
		}
	}
	return c.Return(table.Value())
}

func selectFields(c *sig.Call, d *dataset.Dataset) error {
	names, err := namesOf(c.Value(1))
	if err != nil {
		return err
	}
	return c.ReturnObject(d.Select(c.Env, names...))
}

func with(c *sig.Call, d *dataset.Dataset) error {
	more, err := fromFields(c, c.Table(1))
	if err != nil {
		return err
	}
	return c.ReturnObject(d.With(c.Env, more.Schema().Names(), more.Columns()))
}

func take(c *sig.Call, d *dataset.Dataset) error {
	chosen, err := indices.From(c.State, c.Value(1))
	if err != nil {
		return err
	}
	return c.ReturnObject(d.Take(c.Env, chosen))
}

func offsets(c *sig.Call, d *dataset.Dataset) error {
	matrix, err := d.Offsets(c.Env)
	if err != nil {
		return err
	}
	return returnColumn(c, matrix)
}

func appendRecords(c *sig.Call, d *dataset.Dataset) (err error) {
	other := sig.Object[*dataset.Dataset](c, 1)
	if other == nil {
		if other, err = fromFields(c, c.Table(1)); err != nil {
			return err
		}
	}
	return d.Append(c.Env, other)
}

func pack(c *sig.Call, d *dataset.Dataset) (err error) {
	parts := make([]*dataset.Dataset, 1)
	if c.Bool(1) {
		parts[0], err = dataset.Concat(c.Env, d)
	} else {
		parts, err = d.Pack(c.Env)
	}
	if err != nil {
		return err
	}
	list := machine.NewTable(len(parts), 0)
	for _, part := range parts {
		list.Append(c.Wrap(c.L, part).Value())
	}
	return c.Return(list.Value())
}

func unpack(c *sig.Call) error {
	var parts []*dataset.Dataset
	if prototype := sig.Object[*dataset.Dataset](c, 1); prototype != nil {
		empty, _ := prototype.Slice(0, 0) // always in range
		parts = append(parts, empty)
	}
	records, err := objectsOf[*dataset.Dataset](c, 0)
	if err != nil {
		return err
	}
	return c.ReturnObject(dataset.Concat(c.Env, append(parts, records...)...))
}

// objectsOf returns parameter i, which is an O, or a table or a Vec of them.
func objectsOf[O elem.Object](c *sig.Call, i int) (objects []O, _ error) {
	object, ok := luat.Unwrap[O](c.Value(i))
	if ok {
		return []O{object}, nil
	}
	list, vec := c.Table(i), sig.Object[*tds.Vec](c, i)
	for k := 0; list != nil && k < list.Len() || vec != nil && k < vec.Len(); k++ {
		if list != nil {
			object, ok = luat.Unwrap[O](list.GetInt(k + 1))
		} else {
			element, _ := vec.Get(k)
			object, ok = element.Object().(O)
		}
		if !ok {
			return nil, fmt.Errorf("element %d is not a %s", k+1, object.TypeName())
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func pad(c *sig.Call, d *dataset.Dataset) error {
	o := options{table: c.Table(2)}
	value, isNumber := o.get("value").AsNumber()
	if !isNumber && !o.get("value").IsNil() {
		o.fail("value", "a number")
	}
	padding := dataset.Padding{Value: tensor.Number(value), Width: o.count("width", 1, 0), Left: o.flag("left", false)}
	if n, ok := o.get("value").AsInt64(); ok && n != 0 {
		padding.Value = tensor.Integer(n)
	}
	if err := o.done(); err != nil {
		return err
	}
	matrix, lengths, err := d.Pad(c.Env, c.String(1), padding)
	if err == nil {
		err = returnColumn(c, matrix)
	}
	if err != nil {
		return err
	}
	return returnColumn(c, lengths)
}

func summary(c *sig.Call, d *dataset.Dataset) error {
	const shown = 100
	d = d.Snapshot()
	names, columns := d.Schema().Names(), d.Columns()
	width := 0
	for i := range names[:min(len(names), shown)] {
		quoted := strconv.Quote(names[i]) // a name from a file may hold control characters
		names[i] = quoted[1 : len(quoted)-1]
		width = max(width, min(len(names[i]), 60))
	}
	var out strings.Builder
	fmt.Fprintf(&out, "dataset.Dataset[%d]{\n", d.Len())
	for i, name := range names[:min(len(names), shown)] {
		fmt.Fprintf(&out, "  %-*s  %d x %s\n", width, name, columns[i].Len(), describeItem(columns[i]))
	}
	if len(names) > shown {
		fmt.Fprintf(&out, "  ... and %d more\n", len(names)-shown)
	}
	return c.ReturnString(out.String() + "}")
}

// describeItem spells a plain type in lower case, and leaves the zone of a timestamp as it is.
func describeItem(column dataset.Column) string {
	if column.Logical().Meaning == dataset.Plain {
		return strings.ToLower(column.String())
	}
	quoted := strconv.Quote(column.String())
	return quoted[1 : len(quoted)-1]
}
