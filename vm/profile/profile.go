// Package profile finds where a script spends its time.
//
//	profiler, err := profile.Start(m)
//	...
//	_, err = m.RunFile(ctx, "train.lua")
//	fmt.Print(profiler.Stop())
//
// It samples elapsed time, so waits count, and only while a call into the VM is
// in progress. Package [github.com/wicklua/wick/vm/profile/pprof] writes the
// result for go tool pprof.
package profile

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Period is the time between two samples.
const Period = 2 * time.Millisecond

// Profile is where the time went. It refers to nothing in the VM.
type Profile struct {
	Start   time.Time
	Samples []Sample
}

// Sample is the time that was spent with certain calls in progress.
type Sample struct {
	// Stack has the innermost call first, and at most 256.
	Stack []*Location
	// Layer is the innermost nn module that was in a pass, or nil. Backward says in which.
	Layer    *Layer
	Backward bool

	Time  time.Duration
	Count int
}

// Location is a line of a function. A profile has one for each.
type Location struct {
	Function *Function
	// Line is 0 in a function written in Go.
	Line int
	// Source is the text of the line.
	Source string
}

// Function is a function of a script, or a built-in. A profile has one for each.
type Function struct {
	// Name is as its definition has it, or else its caller. A layer's pass goes by the layer's class.
	Name string
	// File and Line are where it is defined. They are zero for a function written in Go.
	File string
	Line int
	// BuiltIn says that it is written in Go, or in the Lua of one of wick's own modules.
	BuiltIn bool
}

// Profiler gathers a profile. Calling its method is a use of the VM.
type Profiler struct {
	stop    func()
	profile Profile
	places  map[sampleKey]int // in profile.Samples
	symbols symbols
	models  models

	stack []*Location // these two are reused
	ids   []byte
}

type sampleKey struct {
	stack    string
	layer    *Layer
	backward bool
}

// Start begins to profile m, between calls or from a Go function that a script has
// called. It fails if m is being profiled already. Call [Profiler.Stop] before closing m.
func Start(m *vm.VM) (p *Profiler, err error) {
	p = &Profiler{profile: Profile{Start: time.Now()}, places: map[sampleKey]int{}, symbols: newSymbols(), models: newModels()}
	if p.stop, err = m.Machine().Sample(Period, p.record); err != nil {
		return nil, err
	}
	return p, nil
}

// Stop ends the profiling, and returns what it found.
func (p *Profiler) Stop() *Profile {
	p.stop()
	return new(p.profile)
}

func (p *Profiler) record(calls []machine.Call, took time.Duration) {
	var at position
	p.stack, p.ids = p.stack[:0], p.ids[:0]
	for _, call := range slices.Backward(calls) {
		name := ""
		if isModule(call.Self) {
			if pass, ok := passOf(call); ok {
				at, name = p.models.enter(at, call.Self, pass), className(call.Self)+":"+pass.name
			} else if pass, ok := replacedPass(call, at); ok {
				at = p.models.enter(at, call.Self, pass)
			}
		}
		location := p.symbols.locate(call, name)
		p.stack, p.ids = append(p.stack, &location.Location), binary.AppendUvarint(p.ids, location.id)
	}
	key := sampleKey{string(p.ids), at.layer, at.backward}
	place, known := p.places[key]
	if !known {
		slices.Reverse(p.stack)
		place = len(p.profile.Samples)
		p.places[key] = place
		p.profile.Samples = append(p.profile.Samples, Sample{Stack: slices.Clone(p.stack), Layer: at.layer, Backward: at.backward})
	}
	p.profile.Samples[place].Time += took
	p.profile.Samples[place].Count++
}
