package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/work"
)

// Formats is the formats that a program knows, which it tells apart by the
// extensions of file names.
type Formats []Format

// Source says what to read.
type Source struct {
	// Path is a file, a directory of part files, or a glob pattern. The last
	// two leave out names that start with "." or "_", such as Spark's _SUCCESS.
	// Folders called key=value give their files a field, and the fields of the
	// parts are brought to common types.
	Path string

	// Stdin, if set, is what the Path "-" reads, as an Arrow stream.
	Stdin io.Reader

	// PruneMasks keeps only the masks that have a null. A scan reads the files
	// once more to find those, and keeps all the masks of Stdin.
	PruneMasks bool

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

func (s Source) piped() bool { return s.Path == "-" && s.Stdin != nil }

// Load reads every record of a source.
func (formats Formats) Load(env *work.Env, source Source) (*Dataset, error) {
	parts, err := formats.list(source)
	if err != nil {
		return nil, err
	}
	g := gatherer{env: env, prune: source.PruneMasks}
	source.Part.Transient = true
	source.Part.Expect = func(records int) {
		g.expected = min(g.expected+min(records, maxSaved), cmp.Or(max(source.Limit, 0), maxSaved))
	}
	if len(parts) > 1 {
		if source.Part.Common, err = source.reconcile(env, parts); err != nil {
			return nil, err
		}
		source.Part.Expect = nil
	}
	if err := source.read(env, parts, g.add); err != nil {
		return nil, err
	}
	return g.finish()
}

// errEnough unwinds a format's Read when it has given all that is wanted.
var errEnough = errors.New("enough records were read")

// reconcile returns the tree that holds the records of all the parts.
func (s Source) reconcile(env *work.Env, parts []part) (*form.Node, error) {
	r := reconciler{note: func(note string) { s.Tell("%s", note) }}
	quiet := s
	for _, p := range parts {
		quiet.Notes, quiet.Part.Describe = nil, func(tree *form.Node) error {
			if len(tree.Children) == 0 && p.size == 0 { // a text with no records lacks no field
				return errEnough
			}
			return cmp.Or(r.add(tree, p.path), errEnough)
		}
		err := quiet.readPart(env, p, new(meter), func(*Dataset) error { return errEnough })
		if err != nil && !errors.Is(err, errEnough) {
			return nil, inFile(p.path, err)
		}
	}
	return r.common, nil
}

// read emits the chunks of all the parts, or an empty one if none has records.
func (s Source) read(env *work.Env, parts []part, emit func(*Dataset) error) error {
	meter := meter{report: s.Progress}
	for _, p := range parts {
		meter.total += p.work()
	}
	var model agreement
	wanted := cmp.Or(max(s.Limit, 0), math.MaxInt)
	empty, notes := new(Dataset), s.Notes
	for _, p := range parts {
		if len(parts) > 1 && notes != nil {
			s.Notes = func(note string) { notes(p.path + ": " + note) }
		}
		done := meter.done + p.work()
		err := s.readPart(env, p, &meter, func(chunk *Dataset) error {
			if chunk.Len() == 0 {
				if empty.Schema().Len() == 0 {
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
	if s.piped() {
		return p.format.Read(env, File{Pipe: s.Stdin}, s.ReadOptions, emit)
	}
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer file.Close()
	m.file, m.limit, s.Part.Keys = file, m.done+p.work(), p.keys
	return p.format.Read(env, File{ReaderAt: m, Size: p.size, Gzip: p.gzipped}, s.ReadOptions, emit)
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

// An agreement holds later chunks to the fields of the first, in formats that
// cannot be told the common tree. A column's type counts once it has had items.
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
