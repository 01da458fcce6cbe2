//go:build unix

package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const rayInputs = `
	require 'nn'
	local dataset = require 'dataset'
	torch.manualSeed(1)
	torch.save('model.t7', nn.Sequential():add(nn.Linear(8, 16)):add(nn.Tanh()):add(nn.Linear(16, 3)):add(nn.SoftMax()))
	for part = 0, 5 do
		local folder = ('in/day=%d/kind=%s'):format(part / 2, part % 2 == 0 and 'a' or 'b')
		local ids = torch.range(10000 * part + 1, 10000 * part + 10000):long()
		paths.mkdir(folder)
		dataset.new{{'id', ids}, {'at', ids, type = 'timestamp[ms, UTC]'}, {'x', torch.randn(10000, 8):float()}}:save(folder .. '/0.parquet')
	end`

// doomedWick is wick, but that the first to start kills the Ray worker above it,
// and the second ends itself. Each does so in the middle of its second part file.
const doomedWick = `#!/bin/sh
cd "$(dirname "$0")"
death=
if mkdir first 2>/dev/null; then death="os.execute('touch worker-killed; kill -9 $PPID')"
elif mkdir second 2>/dev/null; then death="os.execute('touch wick-killed; kill -9 $$')"
fi
exec "$WICK" -e "
	local dataset, seen = require 'dataset', 0
	local scan = dataset.scan
	function dataset.scan(...)
		local nextBatch = scan(...)
		return function()
			local batch = nextBatch()
			seen = seen + (batch and #batch or 0)
			if seen > 15000 then $death end
			return batch
		end
	end" "$@"
`

const rayComparison = `
	local dataset = require 'dataset'
	local function sorted(path)
		local ds = dataset.load(path)
		return ds:cursor{sortBy = 'id'}:read(#ds)
	end
	local want, got = sorted('single.parquet'), sorted('out')
	local same = {'id', 'at', 'x', 'day', 'kind'}
	print(#got, got:select(same):json() == want:select(same):json(), (got:column('score') - want:column('score')):abs():max() < 1e-6)`

func TestRayScoresEachRecordOnceThoughWorkersDie(t *testing.T) {
	program := os.Getenv("WICK_RAY_PYTHON")
	if program == "" {
		t.Skip("set WICK_RAY_PYTHON to a Python that has ray and pyarrow")
	}
	s, example := newShell(t), filepath.Join(root, "scripts", "ray")
	s.output("-e", rayInputs)
	s.output(filepath.Join(example, "score.lua"), "model.t7", "x", "in", "single.parquet")
	doomed := filepath.Join(s.folder, "doomed")
	if err := os.WriteFile(doomed, []byte(doomedWick), 0o777); err != nil {
		t.Fatal(err)
	}
	job := exec.Command(program, filepath.Join(example, "score.py"), "model.t7", "x", "in", "out", "--workers", "2", "--wick", doomed)
	job.Dir, job.Env = s.folder, append(os.Environ(), "WICK="+binary)
	output, err := job.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	s.contains(string(output), "Scored 60000 records in 6 parts.")
	for _, name := range []string{"worker-killed", "wick-killed", "out/_SUCCESS"} {
		s.read(name) // which fails the test if it is missing
	}
	s.prints("60000\ttrue\ttrue\n", "-e", rayComparison)
}
