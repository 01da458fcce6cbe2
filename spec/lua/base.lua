local check = require 'check'

check.case('pairs and ipairs ask metamethods', function()
   local t = setmetatable({}, {
      __pairs = function() return next, {k = 'v'} end,
      __ipairs = function() return ipairs{'a'} end,
   })
   local seen = {}
   for k, v in pairs(t) do seen[k] = v end
   for k, v in ipairs(t) do seen[k] = v end
   check.equal(seen, {'a', k = 'v'})
   check.fails(function() local _ = pairs(nil) end, "bad argument #1 to 'pairs' (table expected, got nil)")
end)

check.case('entries can be cleared during pairs', function()
   local t, seen = {1, 2, 3, a = 1, b = 2}, {}
   for k in pairs(t) do
      seen[#seen + 1] = k
      if k == 3 then t[3] = nil; t[2] = nil; t[1] = nil else t[k] = type(k) == 'number' or nil end
   end
   check.equal({seen, next(t)}, {{1, 2, 3, 'a', 'b'}})
   check.raises(function() next({a = 1}, 'b') end, "invalid key to 'next'")
end)

check.case('clearing an absent entry asks __newindex', function()
   local asked = {}
   local t = setmetatable({1}, {__newindex = function(_, k) asked[#asked + 1] = k end})
   t[1] = nil
   t[2] = nil
   t[1.5] = nil
   check.equal({#t, asked}, {0, {2, 1.5}})
end)

check.case('strings are read as numbers in one way', function()
   check.equal({tonumber('1e-3'), tonumber(' -0x10\r'), tonumber('-ff', 16), tonumber('z', 36)}, {0.001, -16, -255, 35})
   check.equal({tonumber('1_0'), tonumber('8', 8), tonumber('', 2), tonumber({})}, {})
   check.equal({'010' + 0, '7\r' * 2, -'2', '7' % '4', '2' ^ '3'}, {10, 14, -2, 3, 8})
   check.equal('x' + setmetatable({}, {__add = function(a) return a end}), 'x')
end)

check.case('concatenation goes from the right', function()
   local o = setmetatable({}, {__concat = function(a, b) return '<' .. type(a) .. ' ' .. tostring(b) .. '>' end})
   check.equal(1 .. 'a' .. o .. 0.5 .. 'b', '1a<table 0.5b>')
   check.equal(#(('x'):rep(300) .. 1e15), 305)
end)

check.case('select and unpack', function()
   check.equal({select(-1, 'a', 'b'), select('#', select(9, 1)), unpack({[0] = 'z', 'a'}, 0)}, {'b', 0, 'z', 'a'})
   check.fails(function() unpack({}, 1, 1e9) end, 'too many results')
   check.fails(function() select(0) end, 'index out of range')
end)

check.case('load takes a reader, a name, a mode and an environment', function()
   local pieces = {'return ', 'x'}
   check.equal(load(function() return table.remove(pieces, 1) end, 7, 't', {x = 5})(), 5)
   check.equal({load(function() error('m', 0) end)}, {nil, 'm'})
   check.equal({load('return 1', 'c', 'b')}, {nil, 'attempt to load chunk with wrong mode'})
   check.contains(select(2, load('x =\n')), '[string "x =..."]:2:')
   check.contains(select(2, loadfile(check.temp('absent'))), 'cannot open', 'No such file')
end)

check.case('environments are inherited', function()
   local make = assert(load('setfenv(1, {y = 4}) return function() return y end'))
   check.equal({make()(), getfenv(make).y, getfenv(0) == _G}, {4, 4, true})
end)

check.case('weak tables lose only what nothing else holds', function()
   local kept = {}
   local values, keys = setmetatable({}, {__mode = 'v'}), setmetatable({}, {__mode = 'k'})
   local function fill()
      values.a, values.b, values.c = {}, kept, 'text'
      keys[{}], keys[kept] = 1, {2}
   end
   fill()
   collectgarbage()
   check.equal({values.a == nil, values.b == kept, values.c}, {true, true, 'text'})
   check.equal({next(keys) == kept, keys[kept], (next(keys, kept))}, {true, {2}})
end)

check.case('a proxy is finalized once', function()
   local count = 0
   local function make() getmetatable(newproxy(true)).__gc = function() count = count + 1 end end
   make()
   collectgarbage()
   collectgarbage()
   check.equal(count, 1)
end)

check.case('keys far apart are not a list', function()
   local t = {'a', 'b', [500] = 'far', [501] = 'further'}
   table.insert(t, 1, 'z')
   check.equal({#t, table.remove(t, 2), table.concat(t), rawlen(t), t[500], t[501]},
      {3, 'a', 'zb', 2, 'far', 'further'})
   local holed = {1, 2, 3, 4, nil, 6, 7, 8, 9, 10}
   check.equal({#holed, #{[10] = 1}, #{nil, nil, 3}}, {10, 0, 3})
end)

check.case('a key that was removed before does not send pairs back', function()
   for _, key in ipairs{{}, ('long'):rep(20)} do
      local t, seen = {}, 0
      t[key] = 1; t[key] = nil; t.other = 1; t[key] = 1
      for k in pairs(t) do
         seen = seen + 1
         if k == key then t[k] = nil end
      end
      check.equal(seen, 2)
   end
end)

check.case('pairs starts at the key 0', function()
   local t, keys = {'a', 'b', x = 1, [0] = 1, y = 1, z = 1}, {}
   for k in pairs(t) do keys[#keys + 1] = k end
   for k in pairs(t) do keys[#keys + 1] = k; t[k] = nil end
   check.equal({table.concat(keys), next(t)}, {'012xyz012xyz'})
   keys = {}
   for k in pairs{x = 1, [0] = 1, y = 1} do keys[#keys + 1] = k end
   check.equal(keys, {0, 'x', 'y'})
end)

check.case('next finds a gap that has been filled again', function()
   local t = {}
   for i = 1, 300 do t[i] = i end
   for _ = 1, 200 do t[next(t)] = nil end
   t[5] = 5
   check.equal({next(t)}, {5, 5})
end)
