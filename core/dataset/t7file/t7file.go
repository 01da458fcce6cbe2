// Package t7file is [dataset.T7] for files that may be the parts of a folder.
// Those get the folder's keys, and are reconciled as parts in other formats are.
package t7file

import (
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// Format returns the format, for a [dataset.Formats].
func Format() dataset.Format {
	format := dataset.T7()
	alone := format.Read
	format.Read = func(env *work.Env, file dataset.File, options dataset.ReadOptions, emit func(*dataset.Dataset) error) error {
		if part := options.Part; part.Describe == nil && part.Common == nil && len(part.Keys) == 0 {
			return alone(env, file, options, emit)
		}
		var flattener *nested.Flattener
		return alone(env, file, dataset.ReadOptions{}, func(chunk *dataset.Dataset) error {
			root, aliases, err := nested.Tree(chunk)
			if err == nil && flattener == nil {
				var names []string
				for _, column := range root.Children {
					names = append(names, column.Name)
				}
				flattener = nested.NewFlattener(env, options, aliases)
				_, err = flattener.Choose(names)
			}
			if err == nil {
				chunk, err = flattener.Flatten(root)
			}
			if err != nil {
				return err
			}
			return emit(chunk)
		})
	}
	return format
}
