local check = require 'check'
local xlua = require 'xlua'

local function printed(f)
   local file, before = io.tmpfile(), io.output()
   io.output(file)
   f()
   io.output(before)
   file:seek('set')
   return file:read('*a')
end

local function parse(parser, ...)
   rawset(_G, 'arg', {[0] = 'train.lua', ...})
   return parser:parse()
end

check.case('formatTime gives the two largest units', function()
   for seconds, want in pairs{[0] = '0ms', [0.25] = '250ms', [61.5] = '1m1s', [3605] = '1h5s', [90000] = '1D1h'} do
      check.equal(xlua.formatTime(seconds), want)
   end
end)

check.case('strings and tables gain functions', function()
   check.equal(('a b'):split(' '), {'a', 'b'})
   check.equal(('math.pi'):tosymbol(), math.pi)
   check.raises(function() ('math.tau'):tosymbol() end, 'symbol "math.tau" does not exist')
   local library = require 'table'
   check.equal({library.splice({1, 2, 3, 4}, 2, 2)}, {{1, 4}, {2, 3}})
   check.equal(library.prune{1, 2, 1, 3, 2}, {1, 2, 3})
   check.equal(library.prune({1, 2, 3}, function(n) return 2 - n % 2 end, math.min), {1, 2})
end)

check.case('tables become text', function()
   check.equal(xlua.table2string{1, 'a\n', {'say "x"'}, ['a b'] = true}, [[{1,"a\n",{'say "x"'},["a b"]=true}]])
   check.equal(xlua.table2string({k = 1}, true), '{\n   k : 1\n}')
   check.equal(printed(function() xlua.print{10, 20} end), '{[1] = 10,\n [2] = 20}\n')
end)

check.case('unpack takes arguments in order or by name', function()
   local function area(...)
      return select(2, xlua.unpack({...}, 'area', 'Multiplies.',
         {arg = 'width', type = 'number', help = 'across', req = true},
         {arg = 'height', type = 'number', help = 'down', defaulta = 'width'},
         {arg = 'round', type = 'boolean', help = 'as an ellipse', default = false}))
   end
   check.equal({area(2)}, {2, 2, false})
   check.equal({area{width = 2, round = true, height = 3}}, {2, 3, true})
   check.raises(function() area{height = 1} end, 'missing argument: width', '[height = number]')

   local object = {}
   xlua.unpack_class(object, {5}, 'Box', 'A box.', {arg = 'size', type = 'number', help = 'of a side'})
   check.equal(object.size, 5)
end)

check.case('usage lists each form', function()
   local text = xlua.usage('f', 'Does it.', nil,
      {type = 'number', help = 'n', req = true}, '', {type = 'string', help = 's'})
   check.contains(text, 'Does it.', 'f(\n    number' .. (' '):rep(30) .. '-- n\n)\nf(\n    [string]')
end)

check.case('errors carry their domain', function()
   check.raises(function() xlua.error('boom', 'nn.Thing') end, '<nn.Thing> boom')
   check.raises(function() rawget(_G, 'xerror')('bang') end, 'bang')
   local caught
   xlua.trycatch(function() error('oops', 0) end, function(problem) caught = problem end)
   check.equal(caught, 'oops')
   check.equal(xlua.require('math'), math)
end)

check.case('envparams keeps the types of its defaults', function()
   local defaults = {PATH = 'none', WICK_NOT_SET = 3}
   check.equal(xlua.envparams(defaults), {PATH = os.getenv('PATH'), WICK_NOT_SET = 3})
   check.raises(function() xlua.envparams{PATH = 1} end, 'PATH', 'not a number')
end)

check.case('OptionParser reads flags, values and the rest', function()
   local parser = xlua.OptionParser('%prog [options]')
   parser:option{'-n', '--name', dest = 'name', help = 'of the run'}
   parser:option{'-r', '--rate', dest = 'rate', default = 0.1, help = 'of learning'}
   parser:option{'-q', action = 'store_false', dest = 'verbose', help = 'be quiet'}
   check.equal({parse(parser, '--name=a/b c', 'data', '-q')},
      {{name = 'a/b c', rate = 0.1, verbose = false, __main__ = true}, {'data'}})
   check.equal(parser:tostring(true, {}), '-n=a|b_c,-r=0.1')
   check.equal(parse(parser, '-r', '-5').rate, '-5')
   check.equal(parse(parser, '-r').rate, 0.1)
   check.equal(parse(parser, '-n', '-q').name, '-q')
   check.equal(parser:flags(parser.option_of['-n']), '-n NAME, --name=NAME')
   check.equal(parser:flags(parser.option_of['-h']), '-h, --help')
end)

check.case('Profiler reports its laps', function()
   local profiler = xlua.Profiler()
   profiler:start('load')
   sys.sleep(0.002)
   check.equal(profiler:lap('load') >= 0.0015, true)
   check.contains(profiler:formatAll(), '$ profiler report:\n$ real ', '<load>')
   profiler:start('100%', 'fps')
   check.equal(profiler:format('100%'), '$ real | cpu: -1.000000 | -1.000000 <100%>')
   profiler.events['100%'].reald = 0.25
   check.contains(profiler:formatAll(), '$ real 0.250000 | cpu -1.000000 <100%> = 4.000000 fps')
end)

check.case('clearall removes only what the script made', function()
   rawset(_G, 'Made', 1)
   xlua.clearall()
   check.equal({rawget(_G, 'Made'), type(rawget(_G, 'pairs'))}, {nil, 'function'})
end)
