package vm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
)

const scoreScript = `
	local torch, weights = require 'torch', ...
	function score(features)
		local probabilities = torch.mv(weights, features):exp()
		return probabilities:div(probabilities:sum())
	end`

type scorer struct{ pool *vm.Pool }

func (s scorer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var features, scores []float32
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&features); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
	defer cancel()
	if err := s.pool.Do(ctx, func(m *vm.VM) error {
		results, err := m.Call(ctx, "score", tensor.From(features))
		if err != nil {
			return err
		}
		return m.Decode(results[0], &scores)
	}); err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	fmt.Fprintf(w, "%.3f\n", scores)
}

// An HTTP handler scores each request in a VM from a pool, in which nothing of
// an earlier request is left.
func Example_server() {
	program := must(vm.Compile("score.lua", scoreScript))
	weights := tensor.From([]float32{1, 0, 0, 0, 1, 1}, 2, 3)

	options := vm.Options{Modules: []vm.Module{torch.Module()}, MaxMemory: 64 << 20}
	pool := must(vm.NewPool(context.Background(), options, func(ctx context.Context, m *vm.VM) error {
		_, err := m.Run(ctx, program, weights)
		return err
	}))
	defer pool.Close()

	handler := scorer{pool}
	for _, body := range []string{"[1, 2, 0]", "[1, 2]"} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/score", strings.NewReader(body)))
		if fmt.Println(response.Code); response.Code == http.StatusOK {
			fmt.Print(response.Body)
		}
	}
	// Output:
	// 200
	// [0.269 0.731]
	// 422
}
