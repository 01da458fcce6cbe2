package stdlib_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/wicklua/wick/vm"
)

// BenchmarkText runs each workload of testdata/text.lua on wick and on PUC Lua
// 5.1 in turn. It reports the processor time of each, the collector's included,
// for a megabyte, which stays level if time is linear, and the ratio of the two.
func BenchmarkText(b *testing.B) {
	const script = "testdata/text.lua"
	peer, err := exec.LookPath("lua5.1")
	if err != nil {
		b.Skip("lua5.1 is not installed")
	}
	for _, workload := range []string{"gsub", "gsub-captures", "gsub-function", "gmatch", "lines", "concat", "write", "write-numbers"} {
		for _, megabytes := range []float64{10, 100} {
			b.Run(fmt.Sprintf("%s/%vMB", workload, megabytes), func(b *testing.B) {
				size, file := fmt.Sprint(megabytes), filepath.Join(b.TempDir(), "text")
				var ours, theirs float64
				for b.Loop() {
					var printed bytes.Buffer
					m, err := vm.New(vm.Options{Stdout: &printed})
					if err == nil {
						_, err = m.RunFile(b.Context(), script, workload, size, file)
						m.Close()
					}
					reference, peerErr := exec.Command(peer, script, workload, size, file).Output()
					if err != nil || peerErr != nil {
						b.Fatal(err, peerErr)
					}
					printed.Write(reference)
					var seconds, peerSeconds float64
					var got, want int
					if _, err := fmt.Fscan(&printed, &seconds, &got, &peerSeconds, &want); err != nil || got != want {
						b.Fatalf("counted %d, want %d (%v)", got, want, err)
					}
					ours, theirs = ours+seconds, theirs+peerSeconds
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(1e3*ours/float64(b.N)/megabytes, "wick-ms/MB")
				b.ReportMetric(1e3*theirs/float64(b.N)/megabytes, "lua5.1-ms/MB")
				b.ReportMetric(ours/theirs, "x-lua5.1")
			})
		}
	}
}
