package hdf5

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/npy"
	"github.com/wicklua/wick/core/tensor"
)

func peer(t *testing.T, args ...string) {
	t.Helper()
	output, err := exec.Command(cmp.Or(os.Getenv("WICK_PYTHON"), "python3"), append([]string{"testdata/peer.py"}, args...)...).CombinedOutput()
	if _, ran := err.(*exec.ExitError); err != nil && (!ran || strings.Contains(string(output), "No module named")) { //nolint:errorlint // exec returns it bare.
		t.Skip("no h5py: set WICK_PYTHON to a Python that has it")
	} else if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func doubles(t *tensor.Tensor) []float64 {
	return tensor.Data[float64](Must(tensor.Contiguous(nil, Must(tensor.Convert(nil, t, tensor.Double)))))
}

func same(t *testing.T, what string, got, want *tensor.Tensor) {
	t.Helper()
	if got == nil || !got.SameSize(want) || !slices.Equal(doubles(got), doubles(want)) {
		t.Fatalf("%s: got %.300v, want %.300v", what, got, want)
	}
}

// recorded returns what h5py read from a file, by path or by path@attribute.
func recorded(path string) map[string]*tensor.Tensor {
	file := Must(os.Open(path + ".npz"))
	defer file.Close()
	return Must(npy.ReadArchive(nil, file, Must(file.Stat()).Size()))
}

// holds checks that a file has the arrays, read whole and in random boxes.
func holds(t *testing.T, path string, arrays map[string]*tensor.Tensor) {
	t.Helper()
	f, random := Must(Open(nil, path, ReadOnly)), rand.New(rand.NewPCG(1, 2))
	defer f.Close()
	for name, want := range arrays {
		if object, attribute, ok := strings.Cut(name, "@"); ok {
			same(t, name, Must(f.ReadAttribute(nil, object, attribute)).Tensor, want)
			continue
		}
		all := Must(f.Read(nil, name))
		same(t, name, all.Tensor, want)
		for range min(want.Len(), 4) {
			box, part := whole(slices.Clone(all.Shape)), want
			for d, size := range all.Shape {
				if random.IntN(4) > 0 {
					box.Start[d] = random.IntN(size)
					box.Count[d] = 1 + random.IntN(min(size-box.Start[d], 2000))
				}
				part = Must(part.Narrow(d, box.Start[d], box.Count[d]))
			}
			same(t, fmt.Sprint(name, box), Must(f.ReadBox(nil, name, box)).Tensor, part)
		}
	}
}

// Files go between h5py and this package, and each side adds to them. Those
// that start in h5py, with every type and index, take 5 s and need WICK_SLOW.
func TestBesideH5py(t *testing.T) {
	folder := t.TempDir()
	paths, wanted := []string{filepath.Join(folder, "new.h5")}, []map[string]*tensor.Tensor{{}}
	if os.Getenv("WICK_SLOW") != "" {
		peer(t, "write", folder)
		paths = append(paths, filepath.Join(folder, "earliest.h5"), filepath.Join(folder, "latest.h5"))
		wanted = append(wanted, recorded(paths[1]), recorded(paths[2]))
	}
	for i, path := range paths {
		want, mode := wanted[i], Create
		if i > 0 {
			if mode = Update; len(want) < 100 {
				t.Fatalf("h5py recorded only %d arrays", len(want))
			}
			holds(t, path, want)
		}
		f := Must(Open(nil, path, mode))
		write := func(name string, x *tensor.Tensor, options Options) {
			Succeed(t, f.Write(nil, name, x, options))
			want[name] = x
		}
		extend := func(name string, x *tensor.Tensor) {
			Succeed(t, f.Append(nil, name, x))
			want[name] = tensor.From(slices.Concat(doubles(want[name]), doubles(x)), append([]int{-1}, x.Sizes()[1:]...)...)
		}
		for typ := range tensor.NumTypes {
			write("/added/"+typ.String(), Must(Must(tensor.Convert(nil, counting(3, 4), typ)).Transpose(0, 1)), Options{})
		}
		for n := range 270 { // more than one node of a group's tree holds
			write(fmt.Sprint("/added/", n), counting(1+n%3), Options{})
		}
		write("/added/empty", tensor.Empty(tensor.Float), Options{})
		write("/added/packed", counting(9, 50), Options{Gzip: 4})
		write("/added/rows", counting(70, 5), Options{Chunk: []int{3, 2}, Gzip: 1, Shuffle: true, Checksum: true})
		write("/ordered/new", counting(2), Options{})
		extend("/added/rows", counting(4, 5))
		Succeed(t, f.Flush())
		extend("/added/rows", counting(6, 5))
		for n := 2; n < 50 && i > 0; n += 10 {
			for _, variant := range []int{0, 2, 3, 6} {
				extend(fmt.Sprint("/chunked/", n+variant), counting(3, 11, 5))
			}
		}
		Succeed(t, f.Close())
	}
	peer(t, append([]string{"read"}, paths...)...)
	for i, path := range paths {
		got := recorded(path)
		for name, want := range wanted[i] {
			same(t, path+name, got[name], want)
		}
	}
	peer(t, append([]string{"update"}, paths...)...)
	for _, path := range paths {
		holds(t, path, recorded(path))
	}
}

func counting(sizes ...int) *tensor.Tensor {
	values := make([]float64, volume(sizes))
	for i := range values {
		values[i] = float64(i)
	}
	return tensor.From(values, sizes...)
}
