local check = require 'check'

local zoo = {}
local Animal = torch.class('zoo.Animal', nil, zoo)
function Animal:__init(name) self.name = name end
function Animal:speak() return self.name .. ' is silent' end
function Animal:__add__(other) return self.name .. '+' .. (type(other) == 'table' and other.name or other) end

local Dog, parent = torch.class('zoo.Dog', 'zoo.Animal', zoo)
function Dog:speak() return parent.speak(self) .. ' no more' end

check.case('a child inherits its constructor, methods and operators', function()
   local rex = zoo.Dog('rex')
   check.equal({rex:speak(), rex + zoo.Animal('tom'), rex + 1}, {'rex is silent no more', 'rex+tom', 'rex+1'})
end)

check.case('types are known by name and by ancestor', function()
   local rex = zoo.Dog('rex')
   check.equal({torch.type(rex), torch.typename(rex), tostring(rex)}, {'zoo.Dog', 'zoo.Dog', 'zoo.Dog'})
   check.equal({torch.isTypeOf(rex, 'zoo.Animal'), torch.isTypeOf(rex, zoo.Animal)}, {true, true})
   check.equal({torch.isTypeOf(zoo.Animal(), 'zoo.Dog'), torch.type({}), torch.typename({})}, {false, 'table'})
end)

check.case('a method added later reaches existing instances', function()
   local rex, x = zoo.Dog('rex'), torch.ones(2)
   function zoo.Animal:legs() return #self.name + 1 end
   torch.getmetatable('torch.DoubleTensor').twice = function(self) return self * 2 end
   check.equal({rex:legs(), x:twice()}, {4, {2, 2}})
end)

check.case('__index__ and __newindex__ answer first, and may decline', function()
   local Box = torch.class('zoo.Box', nil, zoo)
   function Box:__index__(key) if type(key) == 'number' then return key * 2, true end return false end
   function Box:__newindex__(key, value) if key == 1 then rawset(self, 'first', value) return true end return false end
   function Box:size() return 3 end
   local box = zoo.Box()
   box[1], box.label = 'a', 'b'
   check.equal({box[21], box:size(), box.first, rawget(box, 'label')}, {42, 3, 'a', 'b'})
end)

check.case('a factory makes an instance without running __init', function()
   local bare = torch.factory('zoo.Dog')()
   check.equal({torch.type(bare), next(bare)}, {'zoo.Dog'})
   check.equal(torch.setmetatable({name = 'fido'}, 'zoo.Dog'):speak(), 'fido is silent no more')
end)

check.case('each fetch of one object is equal to the others', function()
   local x = torch.ones(2)
   check.equal({x:storage() == x:storage(), x:storage() == x:clone():storage()}, {true, false})
   check.equal(torch.pointer(x:storage()), torch.pointer(x:view(1, 2):storage()))
end)

check.case('mistakes are named', function()
   check.fails(function() torch.class('zoo.Cat', 'zoo.Nothing', zoo) end, 'zoo.Nothing')
   check.fails(function() return zoo.Dog('rex') * 2 end, 'zoo.Dog', 'no multiplication operator')
   check.fails(function() torch.ones(1).label = 'x' end, 'torch.DoubleTensor')
end)
