package command

import "testing"

func TestInstallingARockFromAFolder(t *testing.T) {
	s := newShell(t)
	s.write("rock/src/init.lua", "return 'found'")
	s.write("rock/rocks/moses-scm-1.rockspec", `
		package = 'mo' .. 'ses'
		version = ('%s-1'):format 'scm'
		dependencies = {'lua >= 5.1', 'torch', 'argcheck >= 1'}
		build = {type = 'builtin', modules = {moses = 'src/init.lua', fast = {sources = 'fast.c'}}}`)
	inThread := "local t = require('threads').Threads(1) t:addjob(function() return require 'moses' end, print) t:terminate()"
	s.env = append(s.env, "LUA_PATH=nowhere/?.lua")
	s.fails(1, "run: wick install moses", "-e", inThread)
	s.prints(`Installed moses scm-1: 1 file.
  Left out fast, which is C.
argcheck is needed too, and is not installed: wick install argcheck
`, "install", "rock")
	s.prints("found\n", "-e", inThread)
	s.write("moses.lua", "print((require 'moses'))")
	s.env = append(s.env, "LUA_PATH=;;")
	s.prints("found\n", "moses.lua")
	s.env = append(s.env, "LUA_PATH=nowhere/?.lua")
	s.contains(s.output("install", "--list"), "moses scm-1", "not installed: argcheck")
	s.prints("Removed moses.\n", "install", "--remove", "moses")
	s.fails(1, "not found", "-e", "require 'moses'")
	s.prints("nngraph is built in.\n", "install", "nngraph")
	s.fails(2, "Usage", "install")
}

func TestARockspecIsOnlyData(t *testing.T) {
	s := newShell(t)
	for text, message := range map[string]string{
		"os.execute 'touch ran'": "x-1-1.rockspec:1:",
		"while true do end":      "computes too much",
		"package = {}":           "package must be a string",
		"package = 'x' build = {type = 'builtin', modules = {x = '../secret.lua'}}": "would leave",
		"package = 'x' build = {type = 'command', build_command = 'touch ran'}":     "runs no build command",
	} {
		s.write("rock/x-1-1.rockspec", text)
		s.fails(1, message, "install", "rock")
	}
	s.prints("false\tfalse\n", "-e", "print(paths.filep 'ran' or paths.filep 'rock/ran', paths.dirp '.wick')")
}
