package utf8buf

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestBufferAgreesWithASliceAndLeavesViewsAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	buffer, model := new(Buffer), []string{}
	var view Strings
	var viewed []string
	for range 20_000 {
		text := strings.Repeat("é", random.IntN(4))
		i := random.IntN(len(model) + 1)
		switch choice := random.IntN(400); {
		case choice == 0:
			expect(t, view, viewed...)
			view, _ = buffer.Strings(nil)
			viewed = slices.Clone(model)
		case choice == 1: // go on from a view, whose parent's tail must survive
			view, _ = buffer.Strings(nil)
			viewed = slices.Clone(model)
			buffer, model = NewBuffer(view.Slice(i/2, i)), model[i/2:i]
		case choice < 100 || i == len(model):
			if err := buffer.Append(nil, text); err != nil {
				t.Fatal(err)
			}
			model = append(model, text)
		default:
			if got, _ := buffer.Get(i); got != model[i] {
				t.Fatalf("string %d is %q, want %q", i, got, model[i])
			}
			if err := buffer.Set(nil, i, text); err != nil {
				t.Fatal(err)
			}
			model[i] = text
		}
	}
	view, _ = buffer.Strings(nil)
	expect(t, view, model...)
}

func TestConcurrentAppends(t *testing.T) {
	var buffer Buffer
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 500 {
				if err := buffer.Append(nil, "ab"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	s, _ := buffer.Strings(nil)
	expect(t, s, slices.Repeat([]string{"ab"}, 2000)...)
}
