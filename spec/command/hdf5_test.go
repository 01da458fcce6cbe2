package command

import (
	"os"
	"testing"
)

func TestToolsTakeHDF5(t *testing.T) {
	s := newShell(t)
	// The file is left open, and so is closed when the script ends.
	s.output("-e", `
		local file = require('hdf5').open('a.h5', 'w')
		file:write('net/1/weight', torch.FloatTensor{{1, 2}}, hdf5.DataSetOptions():setDeflate())
		file:write('b\27', torch.IntTensor{3})
		os.exit(0)`)
	tree := `group, 2 entries
├─ b\027: int32 1
└─ net: group, 1 entry
   └─ 1: group, 1 entry
      └─ weight: float32 1x2`
	s.prints(tree+", chunks of 1x2, gzip\n\n2 datasets\n", "inspect", "a.h5")
	s.prints("Wrote a.npz: 2 tensors.\n", "convert", "a.h5", "a.npz")
	s.output("convert", "a.npz", "b.h5")
	s.output("convert", "b.h5", "b.t7")
	s.prints("3\n", "-e", "print(torch.load('b.t7').net[1].weight:sum())")
	s.write("unnamed", s.read("b.h5"))
	s.prints(tree+"\n\n2 datasets\n", "inspect", "unnamed")
	if got := s.describe("b.h5"); got.Kind != "hdf5" || len(got.Root.Children) != 2 {
		t.Errorf("got %+v", got)
	}
	s.fails(1, "b.h5 keeps its old contents", "-e", "require('hdf5').open('b.h5', 'w'):write('x', torch.ones(1)) error('half way')")
	if s.read("b.h5") != s.read("unnamed") {
		t.Error("a script that failed replaced the file")
	}
	s.write("cut.h5", s.read("b.h5")[:200])
	s.fails(1, "wick inspect: cut.h5: damaged at byte 200", "inspect", "cut.h5")

	sample, err := os.ReadFile("../../core/hdf5/testdata/earliest.h5")
	if err != nil {
		t.Fatal(err)
	}
	s.write("h5py.h5", string(sample))
	s.contains(s.output("inspect", "h5py.h5"), "records: compound 2", "attributes: scale, unit", "the same as /alias")
	s.fails(1, "/refused/huge: out of range", "convert", "h5py.h5", "h5py.npz")
}
