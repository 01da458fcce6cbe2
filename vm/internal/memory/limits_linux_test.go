package memory

import (
	"testing"
	"testing/fstest"
)

func TestCgroupLimit(t *testing.T) {
	for _, c := range []struct {
		files map[string]string
		want  int64
	}{
		{nil, unlimited},
		{map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"}, unlimited},
		{map[string]string{"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "900\n", "sys/fs/cgroup/a/memory.max": "500\n"}, 500},
		{map[string]string{"proc/self/cgroup": "5:cpu:/x\n4:memory:/not/mounted\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "700\n"}, 700},
	} {
		root := fstest.MapFS{}
		for name, text := range c.files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupLimitIn(root); got != c.want {
			t.Errorf("%v gives %d, want %d", c.files, got, c.want)
		}
	}
}

func TestRoom(t *testing.T) {
	if crowded, fits, _ := Survey(1 << 20); crowded || !fits || !Room(1<<20) || Room(physical()) {
		t.Errorf("the limit is %d of %d bytes", Limit(), physical())
	}
}
