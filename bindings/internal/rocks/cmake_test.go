package rocks

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func layOutCMake(t *testing.T, script string) (*layout, error) {
	files := fstest.MapFS{cmakeFile: {Data: []byte(script)}, "test/" + cmakeFile: {Data: []byte(`FILE(GLOB luasrc *.lua)
		ADD_TORCH_PACKAGE(p/test "" "${luasrc}")`)}}
	for _, name := range []string{"init.lua", "b.lua", "init.c", "test/test.lua", "data/x.txt"} {
		files[name] = &fstest.MapFile{}
	}
	return layOut(t.Context(), files, Spec{Type: "command"})
}

var scripts = map[string]string{
	"FILE(GLOB luasrc *.lua) # all\nSET(luasrc ${luasrc} test/test.lua)\nADD_TORCH_PACKAGE(p \"${src}\" \"${luasrc}\" \"Text\")": "p/b.lua p/init.lua p/test.lua",
	"\uFEFFset(src init.c)\r\nadd_subdirectory(test)\r\nadd_torch_package(p \"${src}\" \"init.lua\")\r\n":                        "p/init.lua p/test/test.lua libp",
	`file(GLOB_RECURSE all RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*.lua")
	 list(REMOVE_ITEM all b.lua)
	 foreach(file ${all})
	   get_filename_component(dir ${file} PATH)
	   install(FILES ${file} DESTINATION ${LUA_PATH}/p/${dir})
	 endforeach()`: "p/init.lua p/test/test.lua",
	`IF(CUDA_FOUND) IF(X) ELSE() ENDIF() ADD_TORCH_PACKAGE(cup "a.cu" "b.lua") ELSEIF(NOT APPLE) ADD_TORCH_PACKAGE(p "" "init.lua") ENDIF()
	 MACRO(unused) INSTALL(FILES b.lua DESTINATION ${LUADIR}) ENDMACRO()`: "p/init.lua",
	"INSTALL(DIRECTORY data DESTINATION ${LUADIR}/p) INSTALL(DIRECTORY data/ DESTINATION ${LUADIR}/q)":     "p/data/x.txt q/x.txt",
	"INSTALL(FILES b.lua DESTINATION ${LUADIR}/../p) INSTALL(FILES b.lua DESTINATION /etc) add_library(z)": "libz",
}

func TestCMakeSaysWhatIsInstalled(t *testing.T) {
	for script, want := range scripts {
		l, err := layOutCMake(t, script)
		if got := strings.Join(append(slices.Sorted(maps.Keys(l.sources)), l.native...), " "); err != nil || got != want {
			t.Errorf("%s\ngot %q (%v), want %q", script, got, err, want)
		}
	}
}

func TestBadCMakeIsAnErrorWithItsLine(t *testing.T) {
	if _, err := layOutCMake(t, "set(a)\nset(b \"c)"); err == nil || !strings.HasPrefix(err.Error(), "CMakeLists.txt:2: ") {
		t.Errorf("got %v", err)
	}
	for _, script := range []string{"add_subdirectory(.)", "set(a b)" + strings.Repeat("set(a ${a}${a})", 60)} {
		if _, err := layOutCMake(t, script); !errors.Is(err, errTooComplex) {
			t.Errorf("%.30s: got %v", script, err)
		}
	}
}

func FuzzCMake(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		l, _ := layOutCMake(t, script)
		for place := range l.sources {
			if slices.Contains(strings.Split(place, "/"), "..") {
				t.Errorf("%q lies outside the store", place)
			}
		}
	})
}

func TestTheLatestRockspecIsChosen(t *testing.T) {
	files := fstest.MapFS{}
	for _, name := range []string{"rocks/a-1.9-1", "rocks/a-1.9.2-1", "rocks/a-1.10-1", "rocks/a-dev-1", "a-0.1-1"} {
		files[name+".rockspec"] = &fstest.MapFile{}
		if got := findSpec(files); got != name+".rockspec" {
			t.Errorf("got %s, want %s", got, name)
		}
	}
}
