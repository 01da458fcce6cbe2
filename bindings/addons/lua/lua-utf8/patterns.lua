-- Lua's patterns, over characters. A pattern is parsed into a list of steps, which are matched by backtracking.
local text, tables = require 'lua-utf8.text', require 'lua-utf8.tables'
local patterns = {}

local function malformed(reason) error('malformed pattern (' .. reason .. ')', 0) end

local function literal(wanted) return function(code) return code == wanted end end

local function escaped(code)
   local letter = code < 0x80 and string.char(code) or ''
   local class = letter:lower()
   if tables.is(class, 0) == nil then return literal(code) end
   return function(other) return tables.is(class, other) == (class == letter) end
end

-- A reader hands out the characters of a pattern. The ASCII ones can be looked for by name.
local function reader(pattern)
   local codes, at = text.explode(pattern), 1
   local self = {}
   function self.peek(ahead) return codes[at + (ahead or 0)] end
   function self.take(missing)
      at = at + 1
      return codes[at - 1] or malformed(missing)
   end
   function self.skip(mark)
      if codes[at] ~= mark:byte() then return false end
      at = at + 1
      return true
   end
   return self
end

local function readSet(input)
   local wanted, members = not input.skip '^', {}
   repeat
      local first = input.take "missing ']'"
      if first == ('%'):byte() then
         members[#members + 1] = escaped(input.take "missing ']'")
      elseif input.peek(1) ~= (']'):byte() and input.skip '-' then
         local last = input.take "missing ']'"
         members[#members + 1] = function(code) return first <= code and code <= last end
      else
         members[#members + 1] = literal(first)
      end
   until input.skip ']'
   return function(code)
      for _, holds in ipairs(members) do
         if holds(code) then return wanted end
      end
      return not wanted
   end
end

local function readStep(input, open, steps)
   if input.skip '(' then
      steps.captures = steps.captures + 1
      if input.skip ')' then return {kind = 'position', capture = steps.captures} end
      open[#open + 1] = steps.captures
      return {kind = 'open', capture = steps.captures}
   elseif input.skip ')' then
      return {kind = 'close', capture = table.remove(open) or error('invalid pattern capture', 0)}
   elseif not input.peek(1) and input.skip '$' then
      return {kind = 'finish'}
   end
   local step = {kind = 'single'}
   if input.skip '.' then
      step.holds = function() return true end
   elseif input.skip '[' then
      step.holds = readSet(input)
   elseif not input.skip '%' then
      step.holds = literal(input.take())
   elseif input.skip 'b' then
      local missing = "missing arguments to '%b'"
      return {kind = 'balance', left = input.take(missing), right = input.take(missing)}
   elseif input.skip 'f' then
      if not input.skip '[' then error("missing '[' after '%f' in pattern", 0) end
      return {kind = 'frontier', holds = readSet(input)}
   else
      local code = input.take "ends with '%'"
      local capture = code - ('0'):byte()
      if capture >= 0 and capture <= 9 then return {kind = 'again', capture = capture} end
      step.holds = escaped(code)
   end
   for _, mark in ipairs{'*', '+', '-', '?'} do step.times = step.times or input.skip(mark) and mark end
   return step
end

local function parse(pattern, canAnchor)
   local input, open = reader(pattern), {}
   local steps = {captures = 0, anchored = canAnchor and input.skip '^'}
   while input.peek() do steps[#steps + 1] = readStep(input, open, steps) end
   if #open > 0 then error('unfinished capture', 0) end
   return steps
end

-- Each of these returns where a step that cannot go back ends, or nothing.
local SIMPLE = {}

function SIMPLE.open(m, step, at)
   m.from[step.capture], m.to[step.capture] = at, nil
   return at
end

SIMPLE.position = SIMPLE.open

function SIMPLE.close(m, step, at)
   m.to[step.capture] = at
   return at
end

function SIMPLE.finish(m, _, at) return at > #m.codes and at end

function SIMPLE.frontier(m, step, at)
   return not step.holds(m.codes[at - 1] or 0) and step.holds(m.codes[at] or 0) and at
end

function SIMPLE.balance(m, step, at)
   if m.codes[at] ~= step.left then return end
   local depth = 1
   for i = at + 1, #m.codes do
      depth = depth + (m.codes[i] == step.right and -1 or m.codes[i] == step.left and 1 or 0)
      if depth == 0 then return i + 1 end
   end
end

function SIMPLE.again(m, step, at)
   local from, to = m.from[step.capture], m.to[step.capture] or error('invalid capture index %' .. step.capture, 0)
   for i = 0, to - from - 1 do
      if m.codes[at + i] ~= m.codes[from + i] then return end
   end
   return at + to - from
end

-- Returns the place after a match of the steps from the nth on, or nothing.
local function match(m, n, at)
   local step = m.steps[n]
   if not step then return at end
   if step.kind ~= 'single' then
      at = SIMPLE[step.kind](m, step, at)
      return at and match(m, n + 1, at)
   end
   local codes, times, far = m.codes, step.times, at
   if times == '-' then
      repeat
         local stop = match(m, n + 1, far)
         if stop then return stop end
         far = far + 1
      until not (codes[far - 1] and step.holds(codes[far - 1]))
      return
   end
   local most = (times == '*' or times == '+') and #codes or at
   while far <= most and codes[far] and step.holds(codes[far]) do far = far + 1 end
   for rest = far, (times == '*' or times == '?') and at or at + 1, -1 do
      local stop = match(m, n + 1, rest)
      if stop then return stop end
   end
end

local function matcher(s, steps)
   local m = {s = tostring(s), steps = steps, from = {}, to = {}}
   m.codes, m.starts = text.explode(m.s)
   return m
end

local function slice(m, from, to) return m.s:sub(m.starts[from], m.starts[to] - 1) end

-- Returns the first place from at on where the pattern matches, and the place after the match.
local function search(m, at)
   for start = at, m.steps.anchored and math.min(at, #m.codes + 1) or #m.codes + 1 do
      local stop = match(m, 1, start)
      if stop then return start, stop end
   end
end

-- Returns the captures or, if there are none and it is given, the whole match.
local function captures(m, start, stop)
   if m.steps.captures == 0 and start then return slice(m, start, stop) end
   local values = {}
   for i = 1, m.steps.captures do values[i] = m.to[i] and slice(m, m.from[i], m.to[i]) or m.from[i] end
   return unpack(values)
end

local function first(s, pattern, init)
   local m = matcher(s, parse(pattern, true))
   return m, search(m, math.max(text.position(init or 1, #m.codes), 1))
end

--- Is string.find, over characters.
function patterns.find(s, pattern, init, plain)
   local m, start, stop = first(s, plain and pattern:gsub('%p', '%%%0') or pattern, init)
   if not start then return nil end
   return start, stop - 1, captures(m)
end

--- Is string.match, over characters.
function patterns.match(s, pattern, init)
   local m, start, stop = first(s, pattern, init)
   if not start then return nil end
   return captures(m, start, stop)
end

--- Is string.gmatch, over characters.
function patterns.gmatch(s, pattern)
   local m, at = matcher(s, parse(pattern, false)), 1
   return function()
      local start, stop = search(m, at)
      if not start then return end
      at = math.max(stop, start + 1)
      return captures(m, start, stop)
   end
end

local function replacement(m, with, start, stop)
   if type(with) == 'function' then return with(captures(m, start, stop)) end
   if type(with) == 'table' then return with[captures(m, start, stop)] end
   local values = {[0] = slice(m, start, stop), captures(m, start, stop)}
   return (tostring(with):gsub('%%(.?)', function(mark)
      if mark == '%' then return mark end
      if not mark:find('%d') then error("invalid use of '%' in replacement string", 0) end
      return values[tonumber(mark)] or error('invalid capture index %' .. mark, 0)
   end))
end

--- Is string.gsub, over characters.
function patterns.gsub(s, pattern, with, limit)
   local m, pieces, count, at, copied = matcher(s, parse(pattern, true)), {}, 0, 1, 1
   while count < (limit or math.huge) do
      local start, stop = search(m, at)
      if not start then break end
      local value = replacement(m, with, start, stop) or slice(m, start, stop)
      if type(value) ~= 'string' and type(value) ~= 'number' then
         error('invalid replacement value (a ' .. type(value) .. ')', 2)
      end
      count = count + 1
      pieces[count], copied, at = slice(m, copied, start) .. value, stop, math.max(stop, start + 1)
      if m.steps.anchored then break end
   end
   return table.concat(pieces) .. slice(m, copied, #m.codes + 1), count
end

return patterns
