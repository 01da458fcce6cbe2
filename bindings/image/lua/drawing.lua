-- Text and boxes on pictures.
local image = ...
local RED, NONE = {255, 0, 0}, {-1, -1, -1}

local function canvas(name, x, options)
   if not torch.isTensor(x) or x:dim() ~= 3 or x:size(1) ~= 3 then
      error(name .. ': a picture to draw on is 3 x height x width', 3)
   end
   return options.inplace and x or x:clone()
end

--- Returns an RGB picture with text on it, in cells of 6 x 8 dots from (left, top). The options are color and bg,
--- as {red, green, blue} up to 255; size, the pixels in a dot; wrap = true; and inplace.
function image.drawText(x, text, left, top, options)
   options = options or {}
   x = canvas('image.drawText', x, options)
   if not text or not tostring(text):find('%S') then return x end
   local ink, paper = options.color or RED, options.bg or NONE
   return image._drawText(x, tostring(text), left or 1, top or 1, options.size or 1, options.wrap ~= false,
      ink[1], ink[2], ink[3], paper[1], paper[2], paper[3])
end

--- Returns an RGB picture with the outline of a box on it, whose corners count from 1. The options are color,
--- lineWidth and inplace.
function image.drawRect(x, x1, y1, x2, y2, options)
   options = options or {}
   x = canvas('image.drawRect', x, options)
   if not (x1 and y1 and x2 and y2) then return x end
   local ink = options.color or RED
   return image._drawRect(x, x1, y1, x2, y2, options.lineWidth or 1, ink[1], ink[2], ink[3])
end
