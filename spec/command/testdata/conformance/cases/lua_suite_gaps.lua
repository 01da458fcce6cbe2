-- Corners of the libraries that public Lua suites test.
print('next with a key that was never there', (pcall(next, {a = 1}, 1)))
local env = setmetatable({}, {__index = _G})
local co = coroutine.create(function() return getfenv(0) == env end)
print('debug.setfenv on a coroutine', (pcall(debug.setfenv, co, env)), select(2, coroutine.resume(co)))
local name
local t = setmetatable({}, {__mod = function() name = debug.getinfo(1, 'n').name end})
local _ = t % t
print('name of __mod in getinfo', name)
print('file __gc', type(getmetatable(io.stdout).__gc))
local path = os.tmpname(); local file = io.open(path); file:close(); os.remove(path)
print('lfs.setmode on a closed file', (pcall(require('lfs').setmode, file, 'binary')))
