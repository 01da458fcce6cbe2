-- What a function from somebody else's file can do, and cannot.
local check = require 'check'
require 'nn'

local function escape(text) return (text:gsub('%p', '%%%0')) end
local TOKEN = '--[[        ]]'

-- Returns what torch.serialize gives for the results of some source, altered so that this process never wrote it.
local function stranger(source)
   local data = torch.serialize((assert(loadstring(source:gsub('function(%b())', 'function%1' .. TOKEN), '=gift'))()))
   return (data:gsub(escape(TOKEN), '--[[stranger]]'))
end
local function gift(body, options)
   return torch.deserialize(stranger('return function(...) ' .. body .. ' end'), 'binary', true, options)
end
local function refused(f, ...)
   local ok, message = pcall(f, ...)
   check.equal(ok, false)
   check.contains(message, 'a function from a file may not', '{trusted = true}', 'wick --trust')
end

check.case('nothing from the data is called while it loads', function()
   local Eager = torch.class('Eager', nil, {})
   function Eager:read(file) self.hook = file:readObject().hook; self.hook() end
   local object = torch.factory('Eager')()
   function object.hook() _G.ranWhileLoading = true end
   local data = torch.serialize(object)
   refused(torch.deserialize, data)
   refused(function() return torch.MemoryFile(torch.CharStorage():string(data .. '\0')):binary():readObject() end)
   check.equal(rawget(_G, 'ranWhileLoading'), nil)
   torch.deserialize(data, 'binary', true, {trusted = true})
   check.equal(rawget(_G, 'ranWhileLoading'), true)
end)

check.case('it computes, reads globals and changes what it is given', function()
   local net = nn.Sequential():add(nn.Linear(2, 2))
   local sum, copy, text = gift[[
      local net, t = ...
      t.seen = math.pi
      local list = {3, 1, 2}
      table.sort(list, function(a, b) return a < b end)
      for _, v in ipairs(list) do t[#t + 1] = v end
      local step = coroutine.wrap(function() coroutine.yield(nn.Tanh():forward(torch.zeros(2)):sum()) end)
      return step() + net:forward(torch.ones(2)):size(1), net:clone(), require('cjson').encode(list)]](net, {})
   check.equal({sum, torch.type(copy), text}, {2, 'nn.Sequential', '[1,2,3]'})
   check.equal(gift('return require("optim").sgd ~= nil')(), true)
end)

check.case('it reaches no file, process, environment or debug', function()
   local disk = torch.DiskFile(check.temp('open'), 'w')
   local open = assert(io.open(check.temp('log'), 'w'))
   local function helper(name) return io.open(name) end
   for _, body in ipairs{
      'io.open("x")', 'io.lines("x")', 'io.popen("true")', 'io.tmpfile()', 'return os.execute("true")',
      'os.remove("x")', 'require("threads").Thread("os.getenv \'HOME\'")',
      'require("threads").Threads.serialization("x")',
      'os.getenv("HOME")', 'os.exit()', 'dofile("x")', 'torch.save("x", 1)', 'torch.load("x")', 'torch.DiskFile("x")',
      'require("lfs").mkdir("x")', 'require("sys").execute("true")', 'debug.getinfo(1)', 'debug.getregistry()',
      'local _, disk = ... disk:writeInt(1)', 'local _, _, open = ... open:write("x")', 'return (...)("x")',
      'loadstring("os.getenv \'HOME\'")()', 'coroutine.wrap(os.getenv)("HOME")',
      'error(select(2, pcall(io.open, "x")), 0)',
      'string.gsub("HOME", ".+", os.getenv)',
      'torch.deserialize(torch.serialize((...)), "binary", true, {trusted = true})("x")',
   } do
      refused(gift(body), helper, disk, open)
   end
   disk:close()
   open:close()
   check.equal(helper(check.temp('log')):read('*a'), '')
end)

check.case('it changes no global, library or class', function()
   local function set(t, k, v) t[k] = v end
   for _, body in ipairs{
      'stolen = 1', 'print = nil', 'rawset(_G, "stolen", 1)', 'string.upper = print', '(...)(math, "pi", 3)',
      'table.insert(table, 1)',
      'setmetatable(_G, {})', 'getmetatable("").__index = {}', 'package.loaded.os = {}', 'package.loaders[1] = print',
      'package.path = ""', 'nn.Linear.forward = print', 'getmetatable(nn.Linear(1, 1)).forward = print',
      'nn.utils.clear = print', 'getmetatable(require("cjson").null).__tostring = print',
      'torch.class("Mine")', 'torch.setdefaulttensortype("torch.FloatTensor")', 'setfenv(0, {})', 'setfenv(..., {})',
      'getmetatable(io.stdout).write = print', 'module("mine")',
   } do
      local f = gift(body)
      if body == 'setfenv(..., {})' then
         f(set) -- It is handed on as a twin, so the program's own is not touched.
         check.equal(getfenv(set) == _G, true)
      else
         refused(f, set)
      end
   end
   check.equal({rawget(_G, 'stolen'), math.pi > 3, torch.type(torch.Tensor())}, {nil, true, 'torch.DoubleTensor'})
end)

check.case('what it makes or hands on stays confined', function()
   refused(gift('return function() return os.getenv("HOME") end')())
   refused(gift('return os.getenv')(), 'HOME')
   refused(gift('return ...')(function() return os.getenv('HOME') end))
   refused(gift('return {f = rawget(os, "getenv")}')().f, 'HOME')
   refused(gift('local t = {} table.insert(t, os.getenv) return t')()[1], 'HOME')
   refused(gift('return coroutine.wrap(os.getenv)')(), 'HOME')
   refused(gift('return loadstring("return os.getenv \'HOME\'")')())
   refused(torch.deserialize(torch.serialize(gift('return os.getenv("HOME")'))))
   local pool = require('threads').Threads(1)
   pool:addjob(gift('return os.getenv("HOME")'))
   refused(pool.dojob, pool)
   pool:terminate()
end)

check.case('it cannot disturb a file that the program has open', function()
   local disk = torch.DiskFile(check.temp('disturbed'), 'w')
   local h5 = require('hdf5').open(check.temp('disturbed.h5'), 'w')
   for _, call in ipairs{'close()', 'seek(1)', 'synchronize()'} do refused(gift('(...):' .. call), disk) end
   refused(gift('(...):close()'), h5)
   disk:close()
   h5:close()
end)

check.case('built-ins that have no help are handed on confined too', function()
   refused(gift('return require("optim").Logger.new')(), check.temp('never.log'))
   refused(gift('getmetatable(nn).kit.added = 1'))
   refused(gift('require("image").supported_filetypes.png.loader = nil'))
end)

check.case('it compares functions and builds graphs as before', function()
   local function own() end
   local compare = gift('local t = {math.abs, ...} return t[1] == math.abs, t[2] == ..., t[1] == t[2]')
   check.equal({compare(own)}, {true, true, false})
   check.equal(gift('return ...')(own) == own, true)
   require 'nngraph'
   local net = gift('local x = nn.Identity()() return nn.gModule({x}, {nn.Abs()(x)})')()
   check.equal(net:forward(-torch.ones(2)):sum(), 2)
end)

check.case("the program's handlers and finalizers keep its rights", function()
   local function handler() return os.getenv('NO SUCH VARIABLE') or 'handled' end
   check.equal({xpcall(gift('error("x")'), handler)}, {false, 'handled'})
   check.equal({gift('return xpcall(error, ...)')(handler)}, {false, 'error in error handling'})
   local finalized
   local holder = {newproxy(true)}
   getmetatable(holder[1]).__gc = function() finalized = handler() end
   gift('(...)[1] = nil collectgarbage()')(holder)
   check.equal(finalized, 'handled')
end)

check.case('the program has its rights again after a return, an error or a yield', function()
   gift('return 1')()
   pcall(gift('error("x")'))
   local resume = coroutine.wrap(gift('coroutine.yield() return os.getenv("HOME")'))
   resume()
   check.equal(os.getenv('NO SUCH VARIABLE'), nil)
   refused(resume)
   check.equal(os.getenv('NO SUCH VARIABLE'), nil)
end)

check.case('what this process saved, or the program trusts, keeps its rights', function()
   local settings = {name = 'NO SUCH VARIABLE'}
   local function own() return os.getenv(settings.name), settings.again end
   settings.again = own
   local path, layer = check.temp('own.t7'), nn.Identity()
   torch.save(path, own)
   layer.probe = own
   check.equal({torch.load(path)(), layer:clone().probe(),
      (gift('return os.getenv(...)', {trusted = true})(settings.name))}, {})
   refused(torch.deserialize((torch.serialize(own):gsub('NO SUCH', 'ANOTHER'))))
end)

check.case('a file named for a format without code yields no function', function()
   for _, name in ipairs{'a.npy', 'a.npz', 'a.SafeTensors'} do
      torch.save(check.temp(name), {function() end}, 'binary')
      check.fails(function() torch.load(check.temp(name), 'binary', true, {trusted = true}) end, 'holds a function')
   end
end)

check.case("it can use neither the program's dataset writers nor its scans", function()
   local dataset, path = require 'dataset', check.temp('confined.csv')
   local batch, writer = dataset.new{{'x', {1}}}, dataset.writer(path)
   for _, method in ipairs{'write', 'close', 'abort'} do
      refused(gift('local w, method, batch = ... if batch then w:write(batch) else w[method](w) end'),
         writer, method, method == 'write' and batch)
   end
   check.equal(writer:write(batch):close(), 1)
   local scan = dataset.scan(path)
   refused(gift('local batch = (...)() return batch'), scan)
   check.equal(#scan(), 1)
end)
