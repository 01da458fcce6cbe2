package param

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/work"
)

// Save writes the graph, in binary if its name ends in .param.bin, and the
// weights unless their path is "". Neither file is replaced until both are written.
func (n *Net) Save(env *work.Env, graphPath, weightsPath string) error {
	writeGraph := n.WriteText
	if strings.HasSuffix(strings.ToLower(graphPath), ".param.bin") {
		writeGraph = n.WriteBinary
	}
	files := []atomicfile.File{{Path: graphPath, Write: func(w io.Writer) error { return writeGraph(env, w) }}}
	if weightsPath != "" {
		if filepath.Clean(graphPath) == filepath.Clean(weightsPath) {
			return errors.New("the graph and the weights need a file each")
		}
		files = append(files, atomicfile.File{Path: weightsPath, Write: func(w io.Writer) error { return n.WriteWeights(env, w) }})
	}
	return atomicfile.SaveAll(env, files...)
}
