local check = require 'check'

local function write(name, text)
   local file = assert(io.open(check.temp(name), 'w'))
   file:write(text)
   file:close()
end

package.path, package.cpath = check.temp('?.lua'), check.temp('?.so')

check.case('a module loads once, and its result wins', function()
   write('once.lua', 'package.loaded.once = 1 return {name = ...}')
   check.equal({require('once').name, require('once') == package.loaded.once}, {'once', true})
   check.equal(debug.getregistry()._LOADED == package.loaded, true)
end)

check.case('a module that failed can be tried again', function()
   write('flaky.lua', 'require "flaky"')
   check.raises(function() require 'flaky' end, "loop or previous error loading module 'flaky'")
   write('flaky.lua', '')
   check.equal(require 'flaky', true)
end)

check.case('what cannot load says why in one line', function()
   write('native.so', '')
   for name, reason in pairs{
      cltorch = 'GPU', clnn = 'GPU', lmdb = 'written in C', native = 'native.so', ['native.core'] = 'C libraries',
   } do
      check.equal(check.fails(function() require(name) end, "module '" .. name .. "'", reason):find('\n'), nil)
   end
   check.fails(function() require 'absent' end, "module 'absent' not found:", 'absent.lua')
end)

check.case('a file can stand in for a GPU module', function()
   write('nccl.lua', 'return "stand-in"')
   check.equal(require 'nccl', 'stand-in')
end)

check.case('module makes globals into fields', function()
   write('old.lua', 'module("spec.old", package.seeall) function kind() return type(1) end')
   require 'old'
   local old = package.loaded['spec.old']
   check.equal({old.kind(), old._PACKAGE, _G.spec.old == old, _G.kind}, {'number', 'spec.', true})
end)
