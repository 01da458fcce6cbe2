package companion

import (
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

// Behind returns a class that only an embedded chunk uses. Its errors start with
// the module's name, at the line of the script that called into the chunk.
func Behind(chunk, module string, class sig.Class) sig.Class {
	wrap := func(forms []sig.Form) {
		for i, form := range forms {
			forms[i].Body = func(c *sig.Call) error {
				if err := form.Body(c); err != nil {
					c.L.Raise(outside(c.L, chunk, fmt.Errorf("%s: %w", module, err)))
				}
				return nil
			}
		}
	}
	wrap(class.New)
	for _, method := range class.Methods {
		wrap(method.Forms)
	}
	return class
}

func outside(L *machine.Thread, chunk string, err error) *machine.Failure {
	for level := 1; ; level++ {
		frame, ok := L.Level(level)
		if !ok {
			return machine.Bare(err)
		}
		if at := frame.Site().Position(); at.Line > 0 && at.File != chunk {
			return &machine.Failure{Value: machine.String(fmt.Sprintf("%s:%d: %v", at.File, at.Line, err)), Cause: err, At: at}
		}
	}
}
