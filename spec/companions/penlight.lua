-- A library in pure Lua, as the system's package installs it.
local check = require 'check'

local function pl(name)
   if not package.searchpath('pl.utils', package.path) then check.skip('Penlight is not installed') end
   return require('pl.' .. name)
end

check.case('classes inherit', function()
   local Animal = pl('class')()
   function Animal:_init(name) self.name = name end
   function Animal:__tostring() return self.name .. ' says ' .. self:sound() end
   local Cat = pl('class')(Animal)
   function Cat:_init(name) self:super(name) end
   function Cat:sound() return 'miaow' end
   check.equal({tostring(Cat('Tom')), Cat('Tom'):is_a(Animal)}, {'Tom says miaow', true})
end)

check.case('lists, sets and strings', function()
   check.equal(pl('List').range(1, 6):filter(function(n) return n % 2 == 0 end):map('|x| x * x'):join(','), '4,16,36')
   check.equal(#(pl('Set'){1, 2, 3} * pl('Set'){2, 3, 4}), 2)
   check.equal(pl('stringx').split(' a  b '), {'a', 'b'})
   check.equal(pl('stringx').title('hello world'), 'Hello World')
end)

check.case('text is generated, compiled and parsed', function()
   local value = {1, 'two\n', nested = {flag = true, [0.5] = -3}}
   check.equal(pl('pretty').read(pl('pretty').write(value)), value)
   check.equal(pl('template').substitute('# for i = 1, n do\n$(i * i);\n# end\n', {n = 3}), '1;\n4;\n9;\n')
   check.equal(pl('comprehension').new()('x * 2 for x if x > 1'){1, 2, 3}, {4, 6})
   check.equal(pl('lapp')('  -n,--count (default 3) how many\n', {'--count', '5'}).count, 5)
end)

check.case('folders are made, walked and removed', function()
   local root = check.temp('tree')
   assert(pl('dir').makepath(root .. '/a/b'))
   assert(pl('file').write(root .. '/a/b/data.csv', 'x,y\n1,2\n3,4\n'))
   check.equal(pl('dir').getallfiles(root, '*.csv'), {root .. '/a/b/data.csv'})
   check.equal(pl('data').read(root .. '/a/b/data.csv'):column_by_name('y'), {2, 4})
   assert(pl('dir').rmtree(root))
   check.equal(pl('path').isdir(root), false)
end)

-- Penlight reads os.execute's results as LuaJIT gives them only if it takes this Lua for LuaJIT.
check.case('commands are run', function()
   check.equal({pl('utils').execute('exit 3')}, {false, 3})
   check.equal({pl('utils').executeex('echo hi')}, {true, 0, 'hi\n', ''})
end)
