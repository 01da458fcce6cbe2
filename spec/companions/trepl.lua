local check = require 'check'
local prompt = require 'trepl'

local function write(name, text)
   local path = check.temp(name)
   paths.mkdir(paths.dirname(path))
   assert(io.open(path, 'w')):write(text):close()
   return path
end

-- Returns what require gives to a script in the folder app/bin.
local function required(name)
   return dofile(write('app/bin/main.lua', ('local module = require %q return module'):format(name)))
end

check.case('a name that starts with a dot is a file near the calling script', function()
   write('app/init.lua', 'return "package"')
   write('app/bin/near.lua', 'return "near"')
   write('app/lib.v2/far.lua', 'local other = require "./near" return "far " .. other')
   write('app/lib.v2/near.lua', 'return "away"')
   check.equal({required('./near'), required('./near.lua'), required('..'), required('../lib.v2/far')},
      {'near', 'near', 'package', 'far away'})
   check.raises(function() required('./absent') end, "module './absent' not found")
end)

check.case('such a file runs each time, and its errors have its name', function()
   write('app/bin/fresh.lua', 'return {}')
   check.equal(required('./fresh') == required('./fresh'), false)
   write('app/bin/broken.lua', '\nerror("no luck")')
   check.raises(function() required('./broken') end, 'broken.lua:2: no luck')
end)

check.case('such a file may hold data', function()
   write('app/bin/options.json', '{"rate": 0.5}')
   torch.save(check.temp('app/bin/weights.th'), torch.range(1, 2))
   check.equal({required('./options'), required('./options.json'), required('./weights')},
      {{rate = 0.5}, {rate = 0.5}, {1, 2}})
end)

check.case('another name is a module first, and then a path', function()
   local twin = write('twin.lua', 'return "by path"')
   check.equal(require(twin), 'by path')
   table.insert(package.loaders, function(name) return name == twin and function() return 'as a module' end end)
   check.equal(require(twin), 'as a module')
   check.equal(require 'check' == check, true)
   check.fails(function() require 'no.such.module' end, "module 'no.such.module' not found")
end)

check.case('import makes globals of the fields of a module', function()
   package.preload.shapes = function() return {circle = 'new', square = 'new'} end
   _G.circle = 'old'
   _G.import 'shapes'
   check.equal({_G.circle, _G.square}, {'old', 'new'})
   _G.import('shapes', true)
   _G.import 'optim'
   check.equal({_G.circle, _G.adam}, {'new', optim.adam})
end)

check.case('colours are left out where the output is not a terminal', function()
   local colorize = require 'trepl.colorize'
   check.equal({colorize.red('a'), colorize.Blue(1.5), colorize.underline(''), require('trepl.colors')._green},
      {'a', '1.5', '', ''})
end)

check.case('the parts of sys can be required', function()
   check.equal({require('sys.colors').red, require 'sys.fpath'}, {'\27[0;31m', sys.fpath})
end)

check.case('a script cannot open the prompt', function()
   check.fails(function() prompt() end, 'wick -i')
end)

check.case('dok.unpack takes arguments in order, by name, or not at all', function()
   local function area(...)
      return select(2, require('dok').unpack({...}, 'area', 'Multiplies.',
         {arg = 'width', type = 'number', default = 2}, {arg = 'height', type = 'number', defaulta = 'width'}))
   end
   check.equal({{area()}, {area(3, 4)}, {area{height = 5}}, {area(nil, 6, nil)}}, {{2, 2}, {3, 4}, {2, 5}, {2, 6}})
   check.raises(function() require('dok').unpack({}, 'f', nil, {arg = 'path', req = true}) end,
      'missing argument: path')
end)
