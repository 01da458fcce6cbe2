-- Says where in a network an error happened, as it is raised: nothing catches it, so its traceback is whole.
--
-- This returns a function of the message, which reads the stack up to the nearest protected call.
local debug = require 'debug'
local getinfo, getlocal, pcall, xpcall = debug.getinfo, debug.getlocal, pcall, xpcall
local DEEPEST = 500
local BUILT_IN = {nn = true, nngraph = true, cudnn = true, stn = true}

local function positionOf(frame) return ('%s:%d: '):format(frame.short_src, frame.currentline) end

-- Returns what the stack shows: the positions of the innermost built-in code and of the script that called it, the
-- layer that was running in between, and the places of that in its containers.
local function survey()
   local inner, outer, layer, places, protected = nil, nil, nil, {}, false
   for level = 3, DEEPEST do
      local frame = getinfo(level, 'Slf')
      if not frame or protected and outer then break end
      protected = protected or frame.func == pcall or frame.func == xpcall
      if frame.currentline > 0 and not BUILT_IN[frame.source:match('^=(%a+)/')] then
         outer = outer or positionOf(frame)
      elseif frame.currentline > 0 then
         inner = inner or not outer and positionOf(frame)
         local name, self = getlocal(level, 1)
         if name == 'self' and not protected and getlocal(level, 3) == 'index' and getlocal(level, 4) == 'method' then
            -- This is Container:rethrowErrors.
            local module, index = select(2, getlocal(level, 2)), select(2, getlocal(level, 3))
            table.insert(places, 1, ('\nIn %s module of %s:'):format(tostring(index), torch.type(self)))
            places.last, layer = places.last or '\n' .. torch.type(module), layer or module
         elseif name == 'self' and not outer and torch.typename(self) then
            layer = layer or self
         end
      end
   end
   return inner, outer, layer, table.concat(places) .. (places.last or '')
end

return function(message)
   local inner, outer, layer, places = survey()
   if not inner or message:sub(1, #inner) ~= inner then return message .. places end
   -- An error of built-in code belongs to the script's line, and starts with the layer unless it has named one.
   local text = message:sub(#inner + 1):gsub('^nn%.THNN%.[%w_]+: ', '')
   if layer and (text:find('^torch%.') or not text:find('^%a+%.[%w.]+: ')) then
      text = torch.type(layer) .. ': ' .. text
   end
   return (outer or '') .. text .. places
end
