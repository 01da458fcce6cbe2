-- Affine transforms, as flow fields for image.warp.
local image = ...

local function transform(result, x, matrix, mode, translation, edge, padding)
   if not torch.isTensor(x) or x:dim() ~= 2 and x:dim() ~= 3 then
      error('image.affinetransform: a picture has 2 or 3 dimensions', 3)
   elseif not torch.isTensor(matrix) or matrix:dim() ~= 2 or matrix:size(1) ~= 2 or matrix:size(2) ~= 2 then
      error('image.affinetransform: the matrix is a tensor of 2 x 2', 3)
   end
   local height, width = x:size(x:dim() - 1), x:size(x:dim())
   local ys = torch.DoubleTensor():range(1, height):add(-(height + 1) / 2)
   local xs = torch.DoubleTensor():range(1, width):add(-(width + 1) / 2)
   local steps = matrix:double() - torch.DoubleTensor():eye(2)
   local field, sum = torch.FloatTensor(2, height, width), torch.DoubleTensor(height, width)
   for axis = 1, 2 do
      local down = (ys * steps[axis][1]):add(translation and -translation[axis] or 0)
      local across = xs * steps[axis][2]
      field[axis]:copy(sum:add(down:view(height, 1):expandAs(sum), across:view(1, width):expandAs(sum)))
   end
   return image.warp(result or x.new(), x, field, mode or 'bilinear', true, edge or 'clamp', padding or 0)
end

--- Takes ([r,] x, matrix [, mode [, translation [, edge [, padding]]]]). Fetches the pixel at p, which is (y, x) from
--- the centre, from matrix * p - translation. The other arguments are those of warp.
function image.affinetransform(...)
   if torch.isTensor((select(3, ...))) then return (transform(...)) end
   return (transform(nil, ...))
end
