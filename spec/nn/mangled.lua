-- A script or a file can put anything in a layer's fields. Whatever comes of that must be a result or a plain error.
local check = require 'check'
local nested = require 'nn.catalog.nested'
require 'nn'

local ROUNDS = 3
local NUMBERS = {0, -1, 1, 2, 3, 0.5, 7, 2 ^ 40, -2 ^ 40, 2 ^ 62, math.huge, 0 / 0}

local function pick(list) return list[torch.random(#list)] end

local function oddTensor()
   local sizes = {}
   for d = 1, torch.random(0, 5) do sizes[d] = torch.random(3) end
   local class = torch[pick{'DoubleTensor', 'DoubleTensor', 'FloatTensor', 'LongTensor'}]
   local tensor = class(unpack(sizes)):fill(pick{0, 1, 9})
   if sizes[1] and torch.random(4) == 1 then tensor:storage():resize(tensor:nElement() - 1) end
   return tensor
end

local function mangle(object)
   local fields = {}
   for field, value in pairs(object) do
      if type(value) == 'number' or torch.isTensor(value) then fields[#fields + 1] = field end
   end
   if not fields[1] then return end
   table.sort(fields)
   local field = pick(fields)
   object[field] = type(object[field]) == 'number' and pick(NUMBERS) or oddTensor()
end

local function attempt(object, method, ...)
   local ok, problem = pcall(object[method], object, ...)
   if not ok and (problem:find('panic') or problem:find('runtime error') or problem:find('internal error')) then
      check.equal(problem, 'a plain error', torch.type(object) .. ':' .. method)
   end
end

local function sometimesOdd(value) return torch.random(4) == 1 and oddTensor() or value end

for _, kind in ipairs{'layers', 'criteria'} do
   check.case('mangled ' .. kind .. ' raise plain errors', function()
      torch.manualSeed(1)
      for _, entry in ipairs(require('nn.catalog.' .. kind)) do
         local make = assert(load('return ' .. entry[1]))
         for _ = 1, ROUNDS do
            local object, input, second = make(), nested.build(entry[torch.random(2, #entry)]), nil
            if kind == 'criteria' then input, second = unpack(input) end
            if entry.evaluate then object:evaluate() end
            local output = object:forward(input, second)
            second = second or nested.random(output)
            mangle(object)
            attempt(object, 'backward', sometimesOdd(input), sometimesOdd(second))
            attempt(object, 'forward', sometimesOdd(input), sometimesOdd(second))
            attempt(object, 'backward', input, second)
         end
      end
   end)
end
