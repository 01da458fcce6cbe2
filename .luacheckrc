-- wick speaks LuaJIT's Lua with 5.2 compatibility, and the command preloads these modules.
std = 'max'
max_line_length = 120
self = false
globals = {'torch', 'nn', 'optim'}
read_globals = {'paths', 'sys', 'xlua', 'include'}
-- These scripts try the corners of the language on purpose.
exclude_files = {'spec/command/testdata/conformance'}
