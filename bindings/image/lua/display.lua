-- Making tensors fit to be looked at.
local image = ...
local dok = require 'dok'

--- Stretches a tensor's range to that from 0 to 1. Takes a table of: tensor; min and max, by default its own; symm,
--- to put 0 in the middle; saturate, to limit what is beyond min and max; and inplace or tensorOut.
function image.minmax(options)
   local x, low, high = options.tensor, options.min, options.max
   if not torch.isTensor(x) then error('image.minmax: the field tensor is missing', 2) end
   if options.tensorOut or not options.inplace then
      x = (options.tensorOut or torch.Tensor()):resize(x:size()):copy(x)
   end
   local reach = options.symm and math.max(-x:min(), x:max())
   low = low or reach and -reach or x:min()
   if low ~= 0 then x:add(-low) end
   local range = high and high - low or reach and reach - low or x:max()
   if range ~= 0 then x:div(range) end
   if options.saturate and (options.min or options.max) and torch.type(x) ~= 'torch.ByteTensor' then x:clamp(0, 1) end
   return x
end

-- Returns a copy of a tensor, or a batch of a list of pictures.
local function gather(input)
   if torch.isTensor(input) then return torch.Tensor(input:size()):copy(input) end
   local first = type(input) == 'table' and input[1]
   if not torch.isTensor(first) or first:dim() < 2 then return torch.Tensor() end
   local height, width = first:size(first:dim() - 1), first:size(first:dim())
   local batch = torch.Tensor(#input, first:dim() == 2 and 1 or first:size(1), height, width)
   for i, picture in ipairs(input) do batch[i]:copy(picture) end
   return batch
end

-- Lays out the slices of a batch in rows, on a ground of its highest level.
local function tile(batch, perRow, padding)
   local count, size = batch:size(1), batch[1]:size()
   local down, across = #size - 1, #size
   local height, width = size[down], size[across]
   perRow = math.max(math.min(math.floor(perRow), count), 1)
   size[down], size[across] = (height + padding) * math.ceil(count / perRow), (width + padding) * perRow
   local grid = batch.new(size):fill(batch:max())
   for i = 0, count - 1 do
      local top, left = math.floor(i / perRow) * (height + padding), i % perRow * (width + padding)
      grid:narrow(down, math.floor(top + padding / 2) + 1, height)
         :narrow(across, math.floor(left + padding / 2) + 1, width):copy(batch[i + 1])
   end
   return grid
end

local function arrange(name, input, o)
   local function stretch(x)
      return image.minmax{tensor = x, inplace = true, min = o.min, max = o.max,
         symm = o.symmetric, saturate = o.saturate}
   end
   local x = gather(input)
   local channels = x:dim() > 2 and x:size(x:dim() - 2)
   local isPicture = channels == 1 or channels == 3
   if x:dim() == 2 or x:dim() == 3 and isPicture then return stretch(x) end
   if x:dim() ~= 3 and not (x:dim() == 4 and isPicture) then
      error(name .. ': expected H x W, K x H x W, K x 1 x H x W, K x 3 x H x W, or a list of pictures', 3)
   end
   if not o.scaleeach then return stretch(tile(x, o.nrow, o.padding)) end
   for i = 1, x:size(1) do stretch(x[i]) end
   return tile(x, o.nrow, o.padding)
end

local padding = {arg = 'padding', type = 'number', default = 0, help = 'the pixels between pictures'}
local nrow = {arg = 'nrow', type = 'number', default = 6, help = 'the pictures in a row'}
local scaleeach = {arg = 'scaleeach', type = 'boolean', default = false, help = 'stretches the range of each alone'}
local min = {arg = 'min', type = 'number', help = 'the level of black'}
local max = {arg = 'max', type = 'number', help = 'the level of white'}
local symmetric = {arg = 'symmetric', type = 'boolean', default = false, help = 'puts 0 in the middle'}
local saturate = {arg = 'saturate', type = 'boolean', default = true, help = 'limits what is beyond min and max'}

--- Returns a batch or a list of pictures as one, in a grid, with levels from 0 to 1. Takes, in order or as a table of
--- names: input, padding = 0, nrow = 6, scaleeach = false, min, max, symmetric = false, saturate = true.
function image.toDisplayTensor(...)
   local o = dok.unpack({...}, 'image.toDisplayTensor', 'lays out pictures in a grid',
      {arg = 'input', type = 'torch.Tensor | table', req = true, help = 'the pictures'},
      padding, nrow, scaleeach, min, max, symmetric, saturate)
   return (arrange('image.toDisplayTensor', o.input, o))
end

local function unused(name) return {arg = name, type = 'any', help = 'is for Qt, and is ignored'} end

--- Shows what toDisplayTensor makes of some pictures: in the terminal or, with none, in a file whose path it prints.
--- Returns a window, which a later call can take as win to replace the picture. Takes, in order or as a table of
--- names: image, zoom = 1, min, max, legend, win, x, y, scaleeach, gui, offscreen, padding, symmetric, nrow, saturate.
function image.display(...)
   local o = dok.unpack({...}, 'image.display', 'shows pictures',
      {arg = 'image', type = 'torch.Tensor | table', req = true, help = 'the pictures'},
      {arg = 'zoom', type = 'number', default = 1, help = 'the size, as a factor'}, min, max,
      {arg = 'legend', type = 'string', default = '', help = 'a caption'},
      {arg = 'win', type = 'table', help = 'what an earlier call returned'},
      unused('x'), unused('y'), scaleeach, unused('gui'), unused('offscreen'), padding, symmetric, nrow, saturate)
   local window = type(o.win) == 'table' and o.win or {}
   window.image = arrange('image.display', o.image, o)
   window.number = image._show(window.image, o.zoom, tostring(o.legend), window.number or 0)
   return window
end
