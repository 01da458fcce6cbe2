-- Deep comparison, for torch.Tester. Every function here returns whether two values are alike within a
-- tolerance, and a sentence for the assertion that wanted the opposite.

local difference = {}

local function largestGap(a, b)
   -- Integers would wrap around in their own type, and halves have no arithmetic.
   local exact = a:type() == 'torch.LongTensor' or a:type() == 'torch.FloatTensor'
   if not exact then a, b = a:double(), b:double() end
   local gaps = a:clone():add(-1, b):abs()
   if gaps:ne(gaps):any() then
      gaps:maskedFill(a:eq(b), 0) -- equal infinities
   end
   return gaps:max()
end

local function elements(noun, a, b, tolerance)
   local gap = largestGap(a, b)
   local alike = gap <= tolerance
   return alike, ('%s%s(==) violation: max diff=%s, tolerance=%s'):format(
      noun, alike and 'NE' or 'EQ', tostring(gap), tostring(tolerance))
end

-- With anyShape, tensors need only have as many elements as each other.
function difference.tensors(a, b, tolerance, anyShape)
   local unlike
   if a:dim() ~= b:dim() and not anyShape then
      unlike = 'dimensions'
   elseif a:type() ~= b:type() then
      unlike = 'types'
   elseif a:nElement() ~= b:nElement() or not (anyShape or a:isSameSizeAs(b)) then
      unlike = 'sizes'
   end
   if unlike then return false, 'The tensors have different ' .. unlike end
   if a:nElement() == 0 then return true, 'Both tensors are empty' end
   return elements('Tensor', a, b, tolerance)
end

local function storages(a, b, tolerance)
   if a:size() ~= b:size() then return false, 'The storages have different sizes' end
   if torch.type(a) ~= torch.type(b) then return false, 'The storages have different types' end
   if a:size() == 0 then return true, 'Both storages are empty' end
   local Tensor = torch[torch.type(a):match('(%a+)Storage$') .. 'Tensor']
   return elements('Storage', Tensor(a), Tensor(b), tolerance)
end

local function verdict(alike, a, b)
   return alike, (alike and 'NE failed: %s == %s' or 'EQ failed: %s ~= %s'):format(a, b)
end

local function numbers(a, b, tolerance)
   local suffix = tolerance > 0 and ' with tolerance=' .. tolerance or ''
   return verdict(a == b or math.abs(a - b) <= tolerance, tostring(a), tostring(b) .. suffix)
end

local function labelled(value)
   return ('%s (%s)'):format(tostring(value), type(value))
end

local function missingEntry(from, within, prefix, wording)
   for key, value in pairs(from) do
      if within[key] == nil then return wording:format(prefix .. tostring(key), tostring(value)) end
   end
end

-- Goes level by level, so that the shallowest difference is the one reported, and visits each pair of tables
-- once, so that cycles end.
local function tables(first, second, tolerance)
   local pending, visited = {}, {}
   local function visit(a, b, prefix)
      visited[a] = visited[a] or {}
      if not visited[a][b] then
         visited[a][b] = true
         table.insert(pending, {a = a, b = b, prefix = prefix})
      end
   end

   visit(first, second, '')
   for _, pair in ipairs(pending) do
      local missing = missingEntry(pair.a, pair.b, pair.prefix, 'Entry %s missing in second table (is %s in first)')
         or missingEntry(pair.b, pair.a, pair.prefix, 'Entry %s missing in first table (is %s in second)')
      if missing then return false, missing end
      for key, a in pairs(pair.a) do
         local b, path = pair.b[key], pair.prefix .. tostring(key)
         if type(a) == 'table' and type(b) == 'table' then
            visit(a, b, path .. '.')
         else
            local alike, why = difference.values(a, b, tolerance)
            if not alike then return false, ('At table location %s: %s'):format(path, why) end
         end
      end
   end
   return true, 'The tables are equal'
end

function difference.values(a, b, tolerance)
   if type(a) ~= type(b) then
      return false, ('EQ failed: values have different types (first: %s, second: %s)'):format(type(a), type(b))
   end
   local compare = type(a) == 'number' and numbers
      or type(a) == 'table' and tables
      or torch.isTensor(a) and torch.isTensor(b) and difference.tensors
      or torch.isStorage(a) and torch.isStorage(b) and storages
   if compare then return compare(a, b, tolerance) end
   return verdict(a == b, labelled(a), labelled(b))
end

return difference
