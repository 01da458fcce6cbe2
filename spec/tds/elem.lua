local check = require 'check'
local tds = require 'tds'
local elem = require 'tds.elem'

local geo = {}
torch.class('geo.Point', geo).__init = function(self, x, y) self.x, self.y = x, y end
torch.class('geo.City', geo).__init = function(self, name) self.name = name end
torch.class('geo.Other', geo)

elem.addctype('geo.Point', nil,
   function(point) return tds.Vec(point.x, point.y) end,
   function(pair) return geo.Point(pair[1], pair[2]) end)
elem.addctype('geo.City', function() end,
   function(city) return city.name end,
   function(name) return geo.City(name) end)

check.case('type gives the name of a class', function()
   check.equal({elem.type(tds.Hash()), elem.type(torch.IntTensor()), elem.type(geo.City())},
      {'tds.Hash', 'torch.IntTensor', 'geo.City'})
   check.equal(elem.type({}), nil)
end)

check.case('an instance lives in a Hash and a Vec', function()
   local h = tds.Hash{origin = geo.Point(0, 1), more = {geo.City('Oslo')}}
   check.equal({torch.type(h.origin), h.origin.y, h.more[1].name}, {'geo.Point', 1, 'Oslo'})
   check.equal(tds.Vec(geo.Point(3, 4))[1].x, 3)
end)

check.case('instances are one key when set gives equal values', function()
   local h = tds.Hash()
   h[geo.City('Oslo')] = 1
   h.Oslo = 2
   check.equal({h[geo.City('Oslo')], h.Oslo, pairs(h)().name}, {1, 2, 'Oslo'})
end)

check.case('it is saved as the instance that it is', function()
   local saved = torch.serialize(tds.Vec(geo.Point(3, 4), geo.City('Oslo')), 'ascii')
   check.contains(saved, 'geo.Point')
   local copy = torch.deserialize(saved)
   check.equal({copy[1].y, copy[2].name}, {4, 'Oslo'})
   check.fails(function() torch.deserialize(saved, {safe = true}) end, 'a safe load cannot store a geo.Point')
end)

check.case('other classes, and bad set functions, are refused', function()
   local h = tds.Hash()
   check.fails(function() h.x = geo.Other() end, 'unsupported key/value type <geo.Other> (set)')
   for problem, set in pairs{
      ['<table> (set)'] = function() return {} end,
      ['returned nil'] = function() end,
      ['never reaches a storable value'] = function(same) return same end,
   } do
      elem.addctype('geo.Other', nil, set, print)
      check.fails(function() h.x = geo.Other() end, problem)
   end
end)

check.case('a script may replace type, to store any value', function()
   local original = elem.type
   elem.type = function(value) return original(value) or type(value) end
   elem.addctype('table', nil, torch.serialize, torch.deserialize)
   local h = tds.Hash()
   h.t = {1, {2}}
   elem.type = original
   check.equal(h.t, {1, {2}})
end)
