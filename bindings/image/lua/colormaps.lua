-- Tables of colours, for showing classes and levels.
local image = ...

--- Returns count x 3 colours that are easy to tell from their neighbours, for classes.
function image.colormap(count)
   local hsl, drift = torch.DoubleTensor(3, 1, count), 0
   for i = 1, count do
      hsl[{1, 1, i}], hsl[{2, 1, i}], hsl[{3, 1, i}] = (i - 1) * 39 % 360 / 360, math.fmod(drift, 0.7) + 0.3, 0.5
      drift = drift + 1 / 9
   end
   return torch.Tensor(count, 3):copy(image.hsl2rgb(hsl):select(2, 1):t())
end

--- Returns count x 3 colours from blue through green to red.
function image.jetColormap(count)
   local map, place = torch.Tensor(count, 3), torch.DoubleTensor():range(1, math.floor(count)):mul(4):div(count)
   for channel = 1, 3 do
      map:select(2, channel):copy(torch.cmin(place + (channel - 2.5), (5.5 - channel) - place):clamp(0, 1))
   end
   return map
end

--- Takes ([r,] x). Colours a grey picture of whole levels, from 1 to its highest, by jetColormap.
function image.y2jet(result, x)
   if not x then result, x = nil, result end
   if not torch.isTensor(x) or x:dim() == 0 or x:dim() > 3 or x:dim() == 3 and x:size(1) > 1 then
      error('image.y2jet: a grey picture is expected', 2)
   end
   if x:min() < 1 then error('image.y2jet: the levels start at 1', 2) end
   local map = image.jetColormap(x:max()):t()
   if torch.type(x) == 'torch.ByteTensor' then map:mul(255):round() end
   local colors = map:typeAs(x):index(2, torch.LongTensor(x:nElement()):copy(x)):view(3, -1, x:size(x:dim()))
   return result and result:resizeAs(colors):copy(colors) or colors
end
