// Package pprof writes a script's profile in the format that go tool pprof reads.
package pprof

import (
	"fmt"
	"io"

	format "github.com/google/pprof/profile"

	"github.com/wicklua/wick/vm/profile"
)

// Write writes p. A sample that fell in an nn module has the labels "layer" and
// "pass", which is "forward" or "backward".
func Write(w io.Writer, p *profile.Profile) error {
	elapsed := &format.ValueType{Type: "wall", Unit: "nanoseconds"}
	b := builder{
		Profile: &format.Profile{
			SampleType: []*format.ValueType{{Type: "samples", Unit: "count"}, elapsed},
			PeriodType: elapsed, Period: int64(profile.Period),
			TimeNanos: p.Start.UnixNano(), DurationNanos: int64(p.Time()),
			// This tells pprof not to look for a binary with symbols.
			Mapping: []*format.Mapping{{ID: 1, File: "wick", HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
		},
		locations: map[*profile.Location]*format.Location{}, functions: map[*profile.Function]*format.Function{},
	}
	for _, sample := range p.Samples {
		b.add(sample)
	}
	return b.Write(w)
}

type builder struct {
	*format.Profile
	locations map[*profile.Location]*format.Location
	functions map[*profile.Function]*format.Function
}

func (b *builder) add(from profile.Sample) {
	sample := &format.Sample{Value: []int64{int64(from.Count), int64(from.Time)}}
	for _, location := range from.Stack {
		sample.Location = append(sample.Location, b.location(location))
	}
	if from.Layer != nil {
		pass := "forward"
		if from.Backward {
			pass = "backward"
		}
		sample.Label = map[string][]string{"layer": {from.Layer.String()}, "pass": {pass}}
	}
	b.Sample = append(b.Sample, sample)
}

func (b *builder) location(from *profile.Location) *format.Location {
	if b.locations[from] == nil {
		b.locations[from] = &format.Location{
			ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0],
			Line: []format.Line{{Function: b.function(from.Function), Line: int64(from.Line)}},
		}
		b.Location = append(b.Location, b.locations[from])
	}
	return b.locations[from]
}

func (b *builder) function(from *profile.Function) *format.Function {
	if b.functions[from] == nil {
		// pprof merges functions by name, and these two names tell nothing apart.
		name := from.Name
		switch name {
		case "main chunk":
			name += " of " + from.File
		case "function":
			name += fmt.Sprintf(" at %s:%d", from.File, from.Line)
		}
		b.functions[from] = &format.Function{ID: uint64(len(b.Function) + 1), Name: name, Filename: from.File, StartLine: int64(from.Line)}
		b.Function = append(b.Function, b.functions[from])
	}
	return b.functions[from]
}
