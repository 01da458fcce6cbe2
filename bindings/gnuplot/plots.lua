-- The functions that take lists of series.
local gnuplot = ...

-- Returns the series of a call: its arguments are one, or each is one, or the only one lists them.
local function listed(...)
   local first = ...
   if type(first) ~= 'table' or type(first[1]) == 'number' then return {{...}} end
   return type(first[1]) == 'table' and type(first[1][1]) ~= 'number' and first or {...}
end

-- Splits a series into its name, its tensors and its style. A list of numbers stands for a tensor.
local function parts(series)
   local name, tensors, style = '', {}, ''
   for i, part in ipairs(type(series) == 'table' and series or {}) do
      if type(part) == 'table' and type(part[1]) == 'number' then part = torch.DoubleTensor(part) end
      if torch.isTensor(part) and style == '' then
         tensors[#tensors + 1] = part:double()
      elseif type(part) == 'string' and #tensors > 0 and style == '' then
         style = part
      elseif i == 1 and (type(part) == 'string' or type(part) == 'number') then
         name = tostring(part)
      else
         return name, {}, style
      end
   end
   return name, tensors, style
end

-- Plots each series as the matrix that columnsOf makes of it, with a row for each column of data.
local function show(title, inSpace, columnsOf, ...)
   local place = 0
   for _, series in ipairs(listed(...)) do
      local name, tensors, style = parts(series)
      local columns, detail, meshWidth = columnsOf(tensors, style)
      if columns == nil then error(title .. ': ' .. detail, 3) end
      if columns then
         place = place + 1
         local problem = gnuplot._stage(place, name, detail, columns, meshWidth or 0)
         if problem then error(title .. ': ' .. problem, 3) end
      end
   end
   if place > 0 then gnuplot._show(inSpace) end
end

local function asRows(x) return x:dim() == 1 and x:contiguous():view(1, -1) or x:t() end

local function curve(tensors, style)
   local x, y = tensors[1], tensors[2]
   if not x or #tensors > 2 then return nil, 'expecting [string,] tensor [,tensor] [,string]' end
   if x:dim() == 0 and (y or x):dim() == 0 then return false end -- A log is empty at first.
   if not y and (x:dim() == 1 or x:dim() == 2 and x:size(2) == 1) then
      x, y = torch.DoubleTensor():range(1, x:size(1)), x
   end
   for _, data in ipairs{x, y} do
      if data:dim() ~= 1 and data:dim() ~= 2 then return nil, 'x and y are vectors or matrices' end
      if data:size(1) ~= x:size(1) then return nil, ('x has %d rows, and y %d'):format(x:size(1), data:size(1)) end
   end
   local columns = y and torch.cat(asRows(x), asRows(y), 1) or asRows(x)
   -- Torch7's vectors come as x, dx, y and dy, or as a matrix of x, y, dx and dy.
   if y and x:dim() == 2 and x:size(2) == 2 and columns:size(1) == 4 then
      columns = columns:index(1, torch.LongTensor{1, 3, 2, 4})
   end
   return columns, style
end

--- Plots a series, ([name,] [x,] y [, style]), or several, each in a table. The style is '-' for lines, '+' for points,
--- '.' for dots, '+-', '~' for a spline, '|' for boxes, 'v' for vectors, or gnuplot's, such as 'with lines lw 2'.
function gnuplot.plot(...)
   show('gnuplot.plot', false, curve, ...)
end

--- Is plot, with boxes.
function gnuplot.bar(...)
   show('gnuplot.bar', false, function(tensors) return curve(tensors, '|') end, ...)
end

local function stacked(tensors, dimensions)
   local columns = torch.DoubleTensor(3, tensors[1]:nElement())
   for i, x in ipairs(tensors) do
      if x:dim() ~= dimensions or not x:isSameSizeAs(tensors[1]) then return nil end
      columns[i]:copy(x)
   end
   return columns
end

--- Plots a surface, ([name,] [x, y,] z) of matrices of one size, or several, each in a table.
function gnuplot.splot(...)
   show('gnuplot.splot', true, function(tensors)
      local z = tensors[#tensors]
      if #tensors == 1 and z:dim() == 2 then
         local function counted(d) return torch.DoubleTensor():range(1, z:size(d)) end
         tensors = {counted(1):view(-1, 1):expandAs(z), counted(2):view(1, -1):expandAs(z), z}
      end
      local columns = #tensors == 3 and stacked(tensors, 2)
      if not columns then return nil, 'expecting [string,] [matrix, matrix,] matrix, of one size' end
      return columns, '-', z:size(2)
   end, ...)
end

--- Plots points in space, ([name,] x, y, z) of vectors of one size, or several sets, each in a table.
function gnuplot.scatter3(...)
   show('gnuplot.scatter3', true, function(tensors)
      local columns = #tensors == 3 and stacked(tensors, 1)
      if not columns then return nil, 'expecting [string,] vector, vector, vector, of one size' end
      return columns, '+'
   end, ...)
end

local function asText(histogram)
   local lines, most = {}, histogram[histogram.max].nb
   for row = 10, 1, -1 do
      local bars = {}
      for i, bin in ipairs(histogram) do bars[i] = bin.nb > most * (row - 1) / 10 and '|' or ' ' end
      lines[#lines + 1] = ('%8.3g %s'):format(most * row / 10, table.concat(bars))
   end
   lines[#lines + 1] = ('%8s bins centred from %g to %g'):format('', histogram[1].val, histogram[#histogram].val)
   return table.concat(lines, '\n')
end

--- Counts the finite elements of x in bins, by default 72 over their range. Returns a list of {val = centre,
--- nb = count} with the fields raw (the counts), bins, binwidth, and max and min (places), or only the counts if raw.
function gnuplot.histc(x, bins, low, high, raw)
   if not torch.isTensor(x) then error('gnuplot.histc: a tensor is expected', 2) end
   x, bins = x:double(), bins or 72
   x = x:maskedSelect(torch.abs(x):lt(math.huge))
   if x:dim() == 0 then error('gnuplot.histc: there is no finite number to count', 2) end
   low, high = low or x:min(), high or x:max()
   if low == high then low, high = low - 1, high + 1 end
   local counts = torch.histc(x, bins, low, high)
   if raw then return counts end
   local histogram = {raw = counts, bins = bins, binwidth = (high - low) / bins}
   histogram.max, histogram.min = select(2, counts:max(1))[1], select(2, counts:min(1))[1]
   for i = 1, bins do histogram[i] = {val = low + (i - 0.5) * histogram.binwidth, nb = counts[i]} end
   return setmetatable(histogram, {__tostring = asText})
end

--- Plots what histc counts, and returns that.
function gnuplot.hist(x, bins, low, high)
   if not torch.isTensor(x) then error('gnuplot.hist: a tensor is expected', 2) end
   local histogram, centres = gnuplot.histc(x, bins, low, high), {}
   for i, bin in ipairs(histogram) do centres[i] = bin.val end
   gnuplot.bar(centres, histogram.raw)
   return histogram
end

local MODES = {
   auto = 'set size noratio; set autoscale', fill = 'set size noratio',
   equal = 'set size ratio -1', image = 'set size ratio -1',
}

--- Sets the axes: 'auto', 'equal' or 'image' for one scale on both, 'fill', or {xmin, xmax, ymin, ymax}, in which ''
--- follows the data.
function gnuplot.axis(how)
   if MODES[how] then return gnuplot.raw(MODES[how]) end
   if type(how) ~= 'table' or #how ~= 4 then
      error("gnuplot.axis: expecting 'auto', 'equal', 'image', 'fill' or {xmin, xmax, ymin, ymax}", 2)
   end
   local ends = {}
   for i = 1, 4 do ends[i] = tonumber(how[i]) and ('%.17g'):format(how[i]) or '*' end
   gnuplot.raw(('set xrange [%s:%s]; set yrange [%s:%s]'):format(unpack(ends)))
end
