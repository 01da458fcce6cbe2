-- What a table keeps should follow what is in it. Expected output recorded from LuaJIT 2.1.
local function used() collectgarbage(); return collectgarbage('count') end
local function under(megabytes, name, make)
   local before = used()
   local t = make({})
   print(name, used() - before < megabytes * 1024, type(t))
end
under(1, 'one large key', function(t) t[5000000] = true return t end)
under(1, 'removed keys', function(t) for i = 1, 300000 do t[-i] = true t[-i] = nil end return t end)
under(1, 'queue of ten', function(t) for i = 1, 300000 do t[i] = true if i > 10 then t[i - 10] = nil end end return t end)
-- Each stored number is the last of 40 results. It must not keep the other 39 alive.
under(5, 'computed numbers', function(t)
   for i = 1, 100000 do
      local x = 0.5
      for _ = 1, 40 do x = x + 0.25 end
      t[i] = x
   end
   return t
end)
