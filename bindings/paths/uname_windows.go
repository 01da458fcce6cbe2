package paths

import (
	"os"
	"runtime"
	"strings"
)

func uname() (system, node, machine string) {
	return "Windows", os.Getenv("COMPUTERNAME"), strings.ToUpper(runtime.GOARCH)
}
