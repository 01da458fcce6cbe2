package command

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// scripts says how to run each program in scripts/ quickly, and what it must print.
var scripts = map[string]struct {
	args []string
	want string // a regular expression
}{
	"wordvec.lua": {
		[]string{"$GOROOT/src/testdata/Isaac.Newton-Opticks.txt", "red", "Reflected"},
		`^3233 sentences, 4219 different words, 1000x64 vectors\nred +blue 0.91, green 0.90, .*\nReflected +refracted 0.73, `,
	},
	"edit_model.lua":    {[]string{"tiny.param", "out.param"}, `2 layers became 2, with 0 problems`},
	"export_model.lua":  {nil, `^exported, .*\nnn: +ring, 0\.9\d+\nncnn: ring, 0\.9\d+\n$`},
	"bench/models.lua":  {[]string{".", "-side", "32", "-runs", "1", "-only", "mobilenet"}, `^mobilenet +nn [\d.]+ ms, ncnn [\d.]+ ms\n$`},
	"reviews.lua":       {nil, `^600 reviews, 4664 tokens\n(.*\n)*epoch 3: 200 of 200 right\n$`},
	"spirals.lua":       {nil, `accuracy: (9[89]|100)\.\d%`},
	"bench/batches.lua": {[]string{"2000"}, `(?m)^random +M records/s: median +[\d.]+`},
	"bench/image.lua":   {[]string{"-only", "^load,", "-seconds", "0"}, `^load, scale, crop +[\d.]+ ms +2\d\d\.\d+\n$`},
	"bench/loops.lua":   {[]string{"100"}, `^(.* sum 32\.9613\n){5}$`},
	"bench/resnet.lua":  {[]string{"-side", "32", "-runs", "1"}, `checksum`},

	"bench/lua_suite.lua":    {[]string{"0.001", "numeric"}, `^numeric\s+[\d.]+\s+\d+\n$`},
	"bench/scale.lua":        {[]string{".", "0.001", "save", "load", "write", "shuffle", "scan"}, `^80000 elements\n1000 records\n1000 records\n$`},
	"bench/small_net.lua":    {[]string{"50"}, `^small_net\t[\d.]+\t[\d.]+\n$`},
	"bench/suite.lua":        {[]string{"vec.concat"}, `^tds/vec-concat\t[\d.]+\t1\.08889e\+06\n$`},
	"bench/tensor_loops.lua": {[]string{"10"}, `^(\S+\t[\d.]+\t\d+\n){5}$`},
	"bench/values.lua":       {nil, `^record\t\d+ bytes\ntable\t[\d.]+ ns\nx:data\(\)\t[\d.]+ ns\n$`},
}

func TestScripts(t *testing.T) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(root, "scripts")
	examples, _ := filepath.Glob(filepath.Join(folder, "*.lua"))
	benchmarks, _ := filepath.Glob(filepath.Join(folder, "bench", "*.lua"))
	for _, path := range append(examples, benchmarks...) {
		name := filepath.ToSlash(path[len(folder)+1:])
		t.Run(name, func(t *testing.T) {
			script, listed := scripts[name]
			if !listed {
				t.Fatal("this test does not know how to run it")
			}
			s, args := newShell(t), []string{path}
			s.write("tiny.param", tinyModel)
			for _, arg := range script.args {
				args = append(args, strings.Replace(arg, "$GOROOT", strings.TrimSpace(string(goroot)), 1))
			}
			if got := s.output(args...); !regexp.MustCompile(script.want).MatchString(got) {
				t.Errorf("%s is not in\n%s", script.want, got)
			}
		})
	}
}
