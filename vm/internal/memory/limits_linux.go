package memory

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func physical() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return unlimited
	}
	return int64(info.Totalram) * int64(info.Unit)
}

func cgroupLimit() int64 { return cgroupLimitIn(os.DirFS("/")) }

// cgroupLimitIn returns the lowest limit of the process's control groups and
// their ancestors, in either version of the interface.
func cgroupLimitIn(root fs.FS) int64 {
	limit := int64(unlimited)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // Without it there is no limit.
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		mount, file := "sys/fs/cgroup", "memory.max"
		if len(fields) != 3 {
			continue
		} else if strings.Contains(fields[1], "memory") {
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if fields[1] != "" {
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join(mount, group, file))
			if n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, n)
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}

// unmapped returns how much more can be mapped under the limits that ulimit -v and -d set.
func unmapped() int64 {
	space, data := rlimit(unix.RLIMIT_AS), rlimit(unix.RLIMIT_DATA)
	if min(space, data) == unlimited {
		return unlimited
	}
	var mapped, writable, other int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &mapped, &other, &other, &other, &other, &writable) // Unknown counts as none.
	page := int64(os.Getpagesize())
	return min(space-mapped*page, data-writable*page)
}

func rlimit(resource int) int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return unlimited
	}
	return int64(min(limit.Cur, unlimited))
}
