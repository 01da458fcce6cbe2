package dataset

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/work"
)

// Formats is the formats that a program knows, which it tells apart by the
// extensions of file names.
type Formats []Format

// Source says what to read.
type Source struct {
	// Path is a file, a directory of part files, or a glob pattern. The last
	// two leave out names that start with "." or "_", such as Spark's _SUCCESS.
	Path string

	// Format, if set, is used in place of each file's extension.
	Format string

	// Progress, if set, is told how much of the reading is done.
	Progress func(done, total int64)

	ReadOptions
}

// Find returns the format of a file, and whether the file is gzipped. A name
// other than "" is used in place of the extension.
func (formats Formats) Find(path, name string) (format Format, gzipped bool, err error) {
	base, gzipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	if name == "" {
		name = strings.TrimPrefix(filepath.Ext(base), ".")
	}
	var known []string
	for _, format := range formats {
		if !slices.Contains(format.Extensions, strings.ToLower(name)) {
			known = append(known, format.Extensions[0])
		} else if gzipped && !format.Text {
			return Format{}, false, fmt.Errorf("%s: only text formats can be gzipped", path)
		} else {
			return format, gzipped, nil
		}
	}
	return Format{}, false, fmt.Errorf("%s: unknown dataset format %q: the formats are %s", path, name, strings.Join(known, ", "))
}

// Save writes d to a file, whole or not at all. A format other than "" is used
// in place of the extension.
func (formats Formats) Save(env *work.Env, path, format string, d *Dataset, options WriteOptions) error {
	found, gzipped, err := formats.Find(path, format)
	if err != nil {
		return err
	}
	return inFile(path, atomicfile.Save(env, path, func(w io.Writer) error {
		if !gzipped {
			return found.Write(env, w, d.Snapshot(), options)
		}
		zipper := gzip.NewWriter(w)
		if err := found.Write(env, zipper, d.Snapshot(), options); err != nil {
			return err
		}
		return zipper.Close()
	}))
}

// Load reads every record of a source.
func (formats Formats) Load(env *work.Env, source Source) (*Dataset, error) {
	parts, err := formats.list(source)
	if err != nil {
		return nil, err
	}
	var chunks []*Dataset
	err = source.read(env, parts, func(chunk *Dataset) error {
		chunks = append(chunks, chunk)
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(chunks) == 1:
		return chunks[0], nil
	}
	return Concat(env, chunks...)
}

// A part is one file of a source.
type part struct {
	path    string
	size    int64
	format  Format
	gzipped bool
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
	paths, err := expand(source.Path)
	if err != nil {
		return nil, err
	}
	parts := make([]part, len(paths))
	for i, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if info.IsDir() {
			return nil, fmt.Errorf("%s: a folder among the part files: a pattern such as */*.parquet reaches into those", path)
		}
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s: not a regular file", path)
		}
		parts[i] = part{path: path, size: info.Size()}
		if parts[i].format, parts[i].gzipped, err = formats.Find(path, source.Format); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func expand(path string) ([]string, error) {
	var paths []string
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	case err == nil || !strings.ContainsAny(path, "*?["):
		return []string{path}, nil
	default:
		if paths, err = filepath.Glob(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	bookkeeping := func(path string) bool { return strings.IndexAny(filepath.Base(path), "._") == 0 }
	if paths = slices.DeleteFunc(paths, func(p string) bool { return bookkeeping(p) && !bookkeeping(path) }); len(paths) == 0 {
		return nil, fmt.Errorf("%s: no files match: %w", path, fs.ErrNotExist)
	}
	return paths, nil
}

// errEnough unwinds a format's Read when the limit has been reached.
var errEnough = errors.New("enough records were read")

// read emits the chunks of all the parts, which must agree in their fields.
func (s Source) read(env *work.Env, parts []part, emit func(*Dataset) error) error {
	meter := meter{report: s.Progress}
	for _, p := range parts {
		meter.total += p.work()
	}
	var model agreement
	wanted := cmp.Or(max(s.Limit, 0), math.MaxInt)
	var empty *Dataset // stands for the whole if no file has records
	for _, p := range parts {
		done := meter.done + p.work()
		err := s.readPart(env, p, &meter, func(chunk *Dataset) error {
			if chunk.Len() == 0 {
				if empty == nil || empty.Schema().Len() == 0 {
					empty = chunk
				}
				return nil
			}
			chunk, err := model.conform(chunk, p.path)
			if err != nil {
				return err
			}
			if wanted -= chunk.Len(); wanted > 0 {
				return emit(chunk)
			}
			c := chunk.contents()
			return cmp.Or(emit(c.slice(0, c.records+wanted)), errEnough)
		})
		if errors.Is(err, errEnough) {
			meter.advanceTo(meter.total)
			return nil
		}
		if err != nil {
			return inFile(p.path, err)
		}
		meter.advanceTo(done)
	}
	if model.path == "" {
		return emit(empty)
	}
	return nil
}

func (s Source) readPart(env *work.Env, p part, m *meter, emit func(*Dataset) error) error {
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer file.Close()
	m.file, m.limit = file, m.done+p.work()
	return p.format.Read(env, File{m, p.size, p.gzipped}, s.ReadOptions, emit)
}

// A meter counts the bytes that are read from one file after another.
type meter struct {
	file               io.ReaderAt
	done, limit, total int64
	report             func(done, total int64)
}

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.file.ReadAt(p, offset)
	m.advanceTo(min(m.done+int64(n), m.limit))
	return n, err
}

func (m *meter) advanceTo(done int64) {
	if m.done = done; m.report != nil {
		m.report(m.done, m.total)
	}
}

// An agreement holds later chunks to the fields of the first. A column's type
// counts once it has had items, since text formats can only guess before that.
type agreement struct {
	path    string
	model   contents
	settled []string // for each field, the file that settled its type
}

func (a *agreement) conform(chunk *Dataset, path string) (*Dataset, error) {
	c := chunk.contents()
	if a.path == "" {
		a.path, a.model, a.settled = path, c.blank(), make([]string, len(c.columns))
	}
	if c.arrange(a.model.schema) != nil {
		return nil, fmt.Errorf("its fields are %s, but those of %s are %s", c.schema, a.path, a.model.schema)
	}
	c.columns = slices.Clone(c.columns)
	for i := range c.columns {
		switch column, model := &c.columns[i], &a.model.columns[i]; {
		case column.items == 0:
			*column = *model
		case a.settled[i] == "":
			*model, a.settled[i] = column.blank(), path
		case !column.sameSort(model):
			return nil, fmt.Errorf("field %q is %v here, but %v in %s: the option types can give it one type",
				c.schema.fields[i].Name, column, model, a.settled[i])
		}
	}
	return &Dataset{current: c}, nil
}

// inFile puts the name of a file before an error that does not have it.
func inFile(path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}
