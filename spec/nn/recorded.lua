-- Checks the output and the gradients of every layer and criterion against what Torch7 gave for the same seed.
local check = require 'check'
local record = require 'nn.catalog.record'

local function words(line)
   local list = {}
   for word in line:gmatch('%S+') do list[#list + 1] = tonumber(word) or word end
   return list
end

local recorded = {}
for name, line in check.contents('nn/testdata/torch7.txt'):gmatch('([^\t\r\n]+)\t([^\r\n]+)') do
   recorded[name] = line
end

record.each(function(name, run)
   check.case(name, function()
      check.near(words(run()), words(recorded[name] or error('there is no recording: see catalog/record.lua')), 1e-8)
   end)
end)
