package profile

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"weak"

	"github.com/wicklua/wick/vm/machine"
)

// Layer is an nn module or criterion, at its place in a model. Models of one
// structure, such as the clones of a recurrent net, share their layers.
type Layer struct {
	// Name is the class and the shape of any weight, as in "nn.Linear 10x784".
	Name string
	// Parent is the module whose pass ran this one's, or nil.
	Parent *Layer
	// Index is its place in the parent's modules, or 0 if it has none there.
	Index int
}

// String returns the way to the layer from its model, as in "nn.Sequential > 3 nn.Linear 10x784".
func (l *Layer) String() string {
	if l.Parent == nil {
		return l.label()
	}
	return l.Parent.String() + " > " + l.label()
}

func (l *Layer) label() string {
	if l.Index == 0 {
		return l.Name
	}
	return strconv.Itoa(l.Index) + " " + l.Name
}

// pass is a method by which nn runs a module. Layers are known by these alone, so
// nn has nothing to do for the profiler, and a script's own layers count too.
type pass struct {
	name     string
	key      machine.Key
	backward bool
}

var passes = func() (all []pass) {
	for i, name := range strings.Fields("updateOutput forward updateGradInput accGradParameters accUpdateGradParameters backward backwardUpdate") {
		all = append(all, pass{name, machine.NewKey(name), i >= 2})
	}
	return all
}()

var (
	typeNameKey = machine.NewKey("__typename")
	modulesKey  = machine.NewKey("modules")
	weightKey   = machine.NewKey("weight")
)

// These bound walks through tables that a script can tie in a loop.
const (
	mostAncestors = 32
	mostModules   = 10_000
)

// passOf returns the pass that a call on a module is, be it the object's own or any ancestor's.
func passOf(call machine.Call) (pass, bool) {
	for class := range lineage(call.Self) {
		for _, p := range passes {
			if class.Field(p.key).Function() == call.Function {
				return p, true
			}
		}
	}
	return pass{}, false
}

// replacedPass returns the pass that a call on a module has taken the place of, as in
// "return helper(self, input)". Containers call theirs by no name, and then it is the same as their own.
func replacedPass(call machine.Call, at position) (pass, bool) {
	if call.Replaced == nil {
		return pass{}, false
	}
	name := call.Replaced.Name().Name
	for _, p := range passes {
		if p.name == name {
			return p, true
		}
	}
	return pass{}, at.layer != nil
}

func isModule(object *machine.Table) bool {
	for class := range lineage(object) {
		if !class.Field(passes[0].key).IsNil() {
			return className(object) != ""
		}
	}
	return false
}

// lineage yields an object, which may be nil, and its classes.
func lineage(object *machine.Table) iter.Seq[*machine.Table] {
	return func(yield func(*machine.Table) bool) {
		for class, n := object, 0; class != nil && n < mostAncestors && yield(class); n++ {
			class = class.Metatable()
		}
	}
}

func className(object *machine.Table) (name string) {
	if class := object.Metatable(); class != nil {
		name, _ = class.Field(typeNameKey).AsString()
	}
	return name
}

// describe returns a layer's name, without running any Lua.
func describe(module *machine.Table) string {
	name, separator := className(module), " "
	if weight := module.Field(weightKey).Userdata(); weight != nil {
		if tensor, ok := weight.Object.(interface{ Sizes() []int }); ok {
			for _, size := range tensor.Sizes() {
				name, separator = name+separator+strconv.Itoa(size), "x"
			}
		}
	}
	return name
}

// models gives each module that the samples meet its [Layer], and keeps none of them alive.
type models struct {
	known  map[moduleKey]*Layer
	layers map[layerKey]*Layer
}

type moduleKey struct {
	parent *Layer
	module weak.Pointer[machine.Table]
}

type layerKey struct {
	Layer
	structure string // of a whole model
}

func newModels() models { return models{map[moduleKey]*Layer{}, map[layerKey]*Layer{}} }

// position is how far a walk down a stack has come into a model.
type position struct {
	module   *machine.Table
	layer    *Layer
	backward bool
}

// enter returns the position in a pass that was called from at.
func (m *models) enter(at position, module *machine.Table, p pass) position {
	backward := at.backward || p.backward // A backward pass may run a forward one again.
	if module == at.module {
		return position{module, at.layer, backward}
	}
	key := moduleKey{at.layer, weak.Make(module)}
	if m.known[key] == nil {
		kind := layerKey{Layer: Layer{Name: describe(module), Parent: at.layer}}
		if at.module == nil {
			kind.structure = structure(module)
		} else {
			kind.Index = indexIn(at.module, module)
		}
		if m.layers[kind] == nil {
			m.layers[kind] = new(kind.Layer)
		}
		m.known[key] = m.layers[kind]
	}
	return position{module, m.known[key], backward}
}

func children(module *machine.Table) (list []*machine.Table) {
	modules := module.Field(modulesKey).Table()
	for i := 1; modules != nil && modules.GetInt(i).Table() != nil; i++ {
		list = append(list, modules.GetInt(i).Table())
	}
	return list
}

func indexIn(parent, module *machine.Table) int {
	for i, child := range children(parent) {
		if child == module {
			return i + 1
		}
	}
	return 0
}

// structure returns a text that is the same for a model and its clones.
func structure(model *machine.Table) string {
	var text strings.Builder
	for queue, n := []*machine.Table{model}, 0; n < min(len(queue), mostModules); n++ {
		inside := children(queue[n])
		fmt.Fprintln(&text, describe(queue[n]), len(inside))
		if len(queue) < mostModules {
			queue = append(queue, inside...)
		}
	}
	return text.String()
}
