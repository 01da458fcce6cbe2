package dataset

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wicklua/wick/core/dataset/internal/form"
)

// A part is one file of a source.
type part struct {
	path    string
	size    int64
	format  Format
	gzipped bool
	keys    []form.Key
}

// work returns how many bytes will be read from the file.
func (p part) work() int64 {
	if p.format.Text {
		return 2 * p.size
	}
	return p.size
}

// list returns the files of a source, sorted by name.
func (formats Formats) list(source Source) ([]part, error) {
	if source.piped() {
		format, err := formats.forPipe(source.Format)
		if err == nil && !format.Pipes {
			err = fmt.Errorf("standard input must be an Arrow stream, since %s cannot be read in one pass", source.Format)
		}
		return []part{{path: "standard input", format: format}}, err
	}
	l := lister{formats: formats, Source: source}
	var err error
	if _, missing := os.Stat(source.Path); missing == nil || !strings.ContainsAny(source.Path, wildcards) {
		err = l.add(source.Path, nil, nil)
	} else {
		err = l.addMatches(source.Path)
	}
	if err == nil && len(l.parts) == 0 {
		err = fmt.Errorf("%s: no files match: %w", source.Path, fs.ErrNotExist)
	}
	typeKeys(l.parts)
	return l.parts, err
}

const wildcards = "*?["

type lister struct {
	formats Formats
	Source
	parts []part
}

// bookkeeping reports a name such as _SUCCESS or .part-0.crc.
func bookkeeping(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

// addMatches takes keys from the folders at and below the first with a wildcard.
func (l *lister) addMatches(pattern string) error {
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return fmt.Errorf("%s: %w", pattern, err)
	}
	split := func(path string) []string { return strings.Split(filepath.Clean(path), string(filepath.Separator)) }
	steps := split(pattern)
	steps = steps[max(slices.IndexFunc(steps, func(step string) bool { return strings.ContainsAny(step, wildcards) }), 0):]
	for _, path := range paths {
		names := split(path)
		names = names[max(len(names)-len(steps), 0):]
		hidden := false
		for i, name := range names {
			hidden = hidden || bookkeeping(name) && !bookkeeping(steps[i])
		}
		if !hidden {
			if err := l.add(path, names, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// add takes a file, or all that is in a folder. Names lead to it from the top of the source.
func (l *lister) add(path string, names []string, above []fs.FileInfo) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		p := part{path: path, size: info.Size()}
		if p.keys, err = keysOf(names[:max(len(names)-1, 0)]); err != nil {
			return inFile(path, err)
		}
		p.format, p.gzipped, err = l.formats.Find(path, l.Format)
		l.parts = append(l.parts, p)
		return err
	case !info.IsDir():
		return fmt.Errorf("%s: not a regular file", path)
	case slices.ContainsFunc(above, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }):
		return fmt.Errorf("%s: a link to a folder that it is in", path)
	}
	entries, err := os.ReadDir(path)
	for i := 0; i < len(entries) && err == nil; i++ {
		switch name := entries[i].Name(); {
		case name == "_delta_log":
			l.Tell("%s is a Delta table, whose log was not read: files that it has replaced may be among the parts", path)
		case !bookkeeping(name):
			err = l.add(filepath.Join(path, name), append(slices.Clip(names), name), append(slices.Clip(above), info))
		}
	}
	return err
}

// keysOf reads the folders that are called key=value, as Hive escapes them.
func keysOf(folders []string) (keys []form.Key, _ error) {
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	for _, folder := range folders {
		name, value, ok := strings.Cut(folder, "=")
		if !ok || name == "" {
			continue
		}
		key := form.Key{Name: unescape(name), Value: unescape(value), Null: value == "__HIVE_DEFAULT_PARTITION__"}
		if slices.ContainsFunc(keys, func(other form.Key) bool { return other.Name == key.Name }) {
			return nil, fmt.Errorf("two of its folders give the field %q", key.Name)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// typeKeys makes a key an integer if that changes the spelling of none of its values.
func typeKeys(parts []part) {
	types := map[string]Type{}
	for _, p := range parts {
		for _, key := range p.keys {
			typ := Int
			switch n, _ := strconv.ParseInt(key.Value, 10, 64); {
			case key.Null:
			case strconv.FormatInt(n, 10) != key.Value:
				typ = String
			case n != int64(int32(n)):
				typ = Long
			}
			types[key.Name] = max(types[key.Name], typ)
		}
	}
	for _, p := range parts {
		for i := range p.keys {
			p.keys[i].Type = types[p.keys[i].Name].String()
		}
	}
}
