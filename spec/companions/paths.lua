local check = require 'check'
local paths = require 'paths'

local function write(path, text)
   assert(assert(io.open(path, 'w')):write(text or '')):close()
   return path
end

local function collect(...)
   local names = {}
   for name in ... do names[#names + 1] = name end
   return names
end

check.case('basename and dirname ignore slashes at the end', function()
   for path, want in pairs{
      ['/a/b.txt'] = {'/a', 'b.txt'}, ['a/b//'] = {'a', 'b'}, ['b'] = {'.', 'b'}, ['/b'] = {'/', 'b'},
      ['/'] = {'/', ''}, [''] = {'.', ''}, ['a//b'] = {'a/', 'b'}, ['../x'] = {'..', 'x'},
   } do
      check.equal({paths.dirname(path), paths.basename(path)}, want, path)
   end
end)

check.case('a suffix is a whole extension, with or without its dot', function()
   check.equal(paths.basename('a/b.tar.gz', 'gz'), 'b.tar')
   check.equal(paths.basename('a/b.tar.gz', '.tar.gz'), 'b')
   check.equal(paths.basename('a/b.tgz', 'gz'), 'b.tgz')
   check.equal(paths.basename('a/b.', '.'), 'b.')
   check.equal(paths.extname('a/b.tar.gz'), 'gz')
   check.equal(select('#', paths.extname('a/b')), 0)
end)

check.case('concat gives a clean absolute path', function()
   check.equal(paths.concat(), paths.cwd())
   check.equal(paths.concat('a', './b/', '../c', 7), paths.cwd() .. '/a/c/7')
   check.equal(paths.concat('a', '/b', '', 'c//'), '/b/c')
   check.equal(paths.concat('/', '..'), '/')
   check.raises(function() paths.concat('a', nil) end, 'string expected, got nil')
end)

check.case('mkdir makes parents, and reports what is there already', function()
   local deep = check.temp('made/a/b')
   check.equal({paths.mkdir(deep .. '/')}, {true})
   check.equal({paths.dirp(deep), paths.filep(deep)}, {true, false})
   check.equal({paths.mkdir(deep)}, {nil, deep .. ': File exists', 17})
   check.equal({paths.rmdir(deep)}, {true})
   check.equal({paths.rmdir(deep)}, {nil, deep .. ': No such file or directory', 2})
   check.equal(paths.rmdir(write(deep)), nil)
end)

check.case('listings are sorted, and can be filtered', function()
   local folder = check.temp('listed')
   paths.mkdir(folder .. '/sub')
   write(folder .. '/b.txt')
   write(folder .. '/a.t7')
   check.equal(paths.dir(folder), {'.', '..', 'a.t7', 'b.txt', 'sub'})
   check.equal(collect(paths.files(folder, '%.t7$')), {'a.t7'})
   check.equal(collect(paths.files(folder, function(name) return #name == 3 end)), {'sub'})
   check.equal(collect(paths.iterfiles(folder)), {'a.t7', 'b.txt'})
   check.equal(collect(paths.iterdirs(folder)), {'sub'})
   check.equal(paths.dir(folder .. '/absent'), nil)
   check.equal(collect(paths.files(folder .. '/a.t7')), {})
end)

check.case('rmall wants a yes, and does not follow links', function()
   local folder, kept = check.temp('doomed'), check.temp('kept')
   paths.mkdir(folder .. '/sub')
   paths.mkdir(kept)
   write(folder .. '/sub/file')
   write(kept .. '/file')
   assert(require('lfs').link(kept, folder .. '/link', true))
   check.equal({paths.rmall(folder)}, {nil, "missing second argument ('yes')"})
   check.equal(paths.rmall(folder, 'yes'), true)
   check.equal({paths.rmall(folder, 'yes')}, {nil, 'not a file or directory', folder})
   check.equal(paths.filep(kept .. '/file'), true)
end)

check.case('files run from beside the calling script', function()
   local folder = check.temp('project')
   paths.mkdir(folder .. '/lib')
   write(folder .. '/lib/leaf.lua', 'return paths.thisfile(), (paths.thisfile("../data"))')
   write(folder .. '/lib/effect.lua', 'Included = paths.basename(paths.thisfile())')
   write(folder .. '/lib/init.lua', 'include "effect.lua" return {paths.dofile("leaf.lua")}')
   write(folder .. '/main.lua', 'return {paths.dofile("lib/init.lua")}')
   check.equal(dofile(folder .. '/main.lua'), {{folder .. '/lib/leaf.lua', folder .. '/data'}})
   check.equal(rawget(_G, 'Included'), 'effect.lua')
end)

check.case('a tail call and a pcall find the same folder', function()
   write(check.temp('seven.lua'), 'return 7')
   check.equal(dofile(write(check.temp('tail.lua'), 'return paths.dofile("seven.lua")')), 7)
   check.equal(dofile(write(check.temp('guarded.lua'), 'return {pcall(paths.dofile, "seven.lua")}')), {true, 7})
   check.equal(loadstring('return {paths.thisfile(), paths.thisfile("x")}')(), {nil, 'x'})
end)

check.case('torch finds the folder of a package', function()
   local folder, path = check.temp('rocks'), package.path
   paths.mkdir(folder .. '/pack')
   write(folder .. '/pack/init.lua')
   write(folder .. '/pack/part.lua', 'Part = 1')
   package.path = folder .. '/?/init.lua'
   local found, absent = torch.packageLuaPath('pack'), torch.packageLuaPath('absent')
   torch.include('pack', 'part.lua')
   package.path = path
   check.equal({found, absent, rawget(_G, 'Part')}, {folder .. '/pack', nil, 1})
end)

check.case('a file is not a terminal', function()
   check.equal(torch.isatty(io.tmpfile()), false)
   check.raises(function() torch.isatty(1) end, 'FILE* expected')
end)

check.case('temporary names are fresh, and programs are found', function()
   local name = paths.tmpname()
   check.equal({paths.filep(name), name == paths.tmpname()}, {false, false})
   check.equal(paths.basename(paths.findprogram('no such program', 'sh')), 'sh')
   check.equal(select('#', paths.uname()), 3)
end)
