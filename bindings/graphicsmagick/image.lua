-- graphicsmagick.Image. Its field rgb is a FloatTensor of 3 x H x W, and alpha one of 1 x H x W or nil.
-- Methods replace those tensors and never write to them, so clones can share them.
local gm = ...
local image = require 'image'

local Image = setmetatable({}, {__call = function(class, ...) return class.new(...) end})
local instances = {__index = Image}
gm.Image = Image

local TYPES = {byte = 'torch.ByteTensor', float = 'torch.FloatTensor', double = 'torch.DoubleTensor'}
local PLANES = {R = 1, G = 2, B = 3}

local function colors(self) return self.rgb or error('graphicsmagick: the image is empty', 3) end

-- Passes the colours and the alpha through one function.
local function change(self, f)
   self.rgb, self.alpha = f(self.rgb or error('graphicsmagick: the image is empty', 3)), self.alpha and f(self.alpha)
   return self
end

local function isGrey(rgb) return rgb[1]:equal(rgb[2]) and rgb[2]:equal(rgb[3]) end

local function grey(rgb) return isGrey(rgb) and rgb:narrow(1, 1, 1) or image.rgb2y(rgb) end

--- Makes an image, which is empty or as load or fromTensor makes it.
function Image.new(source, ...)
   local self = setmetatable({bits = 8, exponent = 0, profiles = {}}, instances)
   if type(source) == 'string' then return self:load(source) end
   return source and self:fromTensor(source, ...) or self
end

--- Returns a copy.
function Image:clone()
   local copy = Image.new()
   for key, value in pairs(self) do copy[key] = value end
   copy.profiles = {icm = self.profiles.icm}
   return copy
end

--- Reads the contents of a PNG, JPEG, PPM or PGM file. CMYK becomes RGB.
function Image:fromString(contents)
   local x, format, bits, gamma, profile = gm._decode(contents)
   local channels = x:size(1)
   self.rgb = channels < 3 and x:narrow(1, 1, 1):repeatTensor(3, 1, 1) or x:narrow(1, 1, 3)
   self.alpha = channels % 2 == 0 and x:narrow(1, channels, 1) or nil
   self.encoding, self.bits, self.exponent = format, bits, gamma
   self.profiles = {icm = profile ~= '' and profile or nil}
   return self
end

--- Is fromString, for the first bytes of a string or of an ffi array.
function Image:fromBlob(blob, length)
   return self:fromString(type(blob) == 'string' and blob:sub(1, length) or require('ffi').string(blob, length))
end

--- Reads a file.
function Image:load(path)
   self.path = path
   local contents = gm._read(path)
   local ok, problem = pcall(self.fromString, self, contents)
   return ok and self or error(('graphicsmagick: %s: %s'):format(path, (problem:gsub('^.-_decode: ', ''))), 2)
end

--- Takes the pixels of a tensor. The channels are letters of R, G, B, A and I, and the layout is 'HWD' or 'DHW'.
function Image:fromTensor(x, channels, layout)
   if not torch.isTensor(x) or x:dim() ~= 3 then error('graphicsmagick: a tensor of 3 dimensions is expected', 2) end
   if layout ~= 'DHW' then x = x:permute(3, 1, 2) end
   channels = channels or ({'I', 'IA', 'RGB', 'RGBA'})[x:size(1)] or ''
   if #channels ~= x:size(1) or channels:find('[^RGBAI]') then
      error(('graphicsmagick: %d channels are not %q of R, G, B, A and I'):format(x:size(1), channels), 2)
   end
   x = torch.FloatTensor(x:size()):copy(x):div(x:type() == TYPES.byte and 255 or 1):clamp(0, 1)
   self.rgb, self.alpha = torch.FloatTensor(3, x:size(2), x:size(3)):zero(), nil
   for i, letter in channels:gmatch('()(.)') do
      if letter == 'A' then self.alpha = x:narrow(1, i, 1) end
      for name, plane in pairs(PLANES) do
         if letter == name or letter == 'I' then self.rgb[plane]:copy(x[i]) end
      end
   end
   return self
end

--- Returns the pixels. The type is 'byte', 'float' or 'double', and the rest is as for fromTensor.
function Image:toTensor(typeName, channels, layout)
   local rgb, tensorType = colors(self), TYPES[typeName or 'byte']
   channels = channels or 'RGB'
   if not tensorType then error('graphicsmagick: unknown data type ' .. tostring(typeName), 2) end
   if not channels:find('^[RGBAI]+$') then error('graphicsmagick: the channels are of R, G, B, A and I', 2) end
   local x = torch.FloatTensor(#channels, rgb:size(2), rgb:size(3))
   for i, letter in channels:gmatch('()(.)') do
      local plane = letter == 'I' and grey(rgb) or letter == 'A' and self.alpha
         or PLANES[letter] and rgb[PLANES[letter]]
      if plane then x[i]:copy(plane) else x[i]:fill(1) end
   end
   if tensorType == TYPES.byte then x:mul(255):round() end
   return (layout == 'DHW' and x or x:permute(2, 3, 1):contiguous()):type(tensorType)
end

local function encode(self, format, quality)
   local x, name = colors(self), format:upper()
   if name == 'PGM' or name ~= 'PPM' and isGrey(x) then x = grey(x) end
   if name == 'PNG' and self.alpha then x = torch.cat(x, self.alpha, 1) end
   local deep = name == 'PNG' and self.bits > 8
   quality = quality or 75
   local fullChroma = self.factors and self.factors[1] == 1 or not self.factors and quality >= 90
   -- The encoder rounds down. A profile of colours would be invalid in a grey file.
   local profile = self.profiles.icm or ''
   if (profile:sub(17, 20) == 'GRAY') ~= (x:size(1) == 1) then profile = '' end
   return gm._encode(x + 0.5 / (deep and 65535 or 255), name, quality, fullChroma, deep, self.exponent, profile)
end

--- Returns the contents of a file in the image's format. The quality is that of a JPEG, by default 75.
function Image:toString(quality)
   return encode(self, self.encoding or error('graphicsmagick: the image has no format yet', 2), quality)
end

--- Returns what toString does, and its length.
function Image:toBlob(quality)
   local contents = self:toString(quality)
   return contents, #contents
end

--- Writes a file in the format that its extension names. The quality is that of a JPEG, by default 85.
function Image:save(path, quality)
   gm._write(path, encode(self, path:match('%.(%w+)$') or self.encoding or '', quality or 85))
   return self
end

--- Returns the width and height, or resizes with a filter such as 'Box', 'Catrom' or 'Lanczos'. A width alone is
--- that of the longer side, and a height alone that of the shorter.
function Image:size(width, height, filter, blur)
   local oldWidth, oldHeight = colors(self):size(3), colors(self):size(2)
   if not width and not height then return oldWidth, oldHeight end
   if not width or not height then
      local side, old = width or height, (width and math.max or math.min)(oldWidth, oldHeight)
      width, height = side * oldWidth / old, side * oldHeight / old
   end
   width, height, blur = math.floor(width), math.floor(height), blur or 1
   if width == oldWidth and height == oldHeight and blur == 1 then return self end
   if not filter or filter == 'Undefined' then
      filter = (self.alpha or width * height > oldWidth * oldHeight) and 'Mitchell' or 'Lanczos'
   end
   -- The colours of transparent pixels must not bleed.
   local rgb = self.alpha and torch.cmul(self.rgb, self.alpha:expandAs(self.rgb)) or self.rgb
   local alpha = self.alpha and gm._resize(self.alpha, width, height, filter, blur)
   rgb = gm._resize(rgb, width, height, filter, blur)
   if alpha then rgb:cdiv(alpha:cmax(1e-6):expandAs(rgb)) end
   self.rgb, self.alpha = rgb:clamp(0, 1), alpha and alpha:clamp(0, 1)
   return self
end

--- Swaps the top and the bottom.
function Image:flip() return change(self, image.vflip) end

--- Swaps the left and the right.
function Image:flop() return change(self, image.hflip) end

--- Keeps a part of the given size, whose top left corner counts from 0.
function Image:crop(width, height, x, y)
   local right, bottom = math.min(x + width, colors(self):size(3)), math.min(y + height, colors(self):size(2))
   return change(self, function(planes) return image.crop(planes, math.max(x, 0), math.max(y, 0), right, bottom) end)
end

--- Raises each level to the power 1 / gamma.
function Image:gammaCorrection(gamma)
   self.rgb = torch.pow(colors(self), 1 / gamma)
   return self
end

--- Sharpens: adds amount times the difference from a Gaussian blur, where twice that reaches the threshold.
function Image:unsharpMask(radius, sigma, amount, threshold)
   local rgb, side = colors(self), 2 * math.ceil(radius > 0 and radius or 4 * sigma) + 1
   local kernel = image.gaussian(side, sigma / side)
   local coverage = image.convolve(rgb[1]:clone():fill(1), kernel, 'same')
   local detail = rgb - image.convolve(rgb, kernel, 'same'):cdiv(coverage:repeatTensor(3, 1, 1))
   self.rgb = detail:maskedFill(torch.abs(detail):lt(threshold / 2), 0):mul(amount):add(rgb):clamp(0, 1)
   return self
end

--- Returns or sets the type: 'TrueColor' or 'Grayscale', with 'Matte' after it if there is alpha.
function Image:type(name)
   local rgb = colors(self)
   if not name then return (isGrey(rgb) and 'Grayscale' or 'TrueColor') .. (self.alpha and 'Matte' or '') end
   local kind, matte = name:gsub('Matte$', '')
   if kind ~= 'Grayscale' and kind ~= 'TrueColor' then error('graphicsmagick: there is no type ' .. name, 2) end
   if kind == 'Grayscale' then self.rgb = grey(rgb):repeatTensor(3, 1, 1) end
   self.alpha = matte == 1 and (self.alpha or rgb:narrow(1, 1, 1):clone():fill(1)) or nil
   return self
end

--- Returns 'RGB', or converts to 'RGB', 'sRGB' or 'GRAY'.
function Image:colorspace(name)
   if not name then return 'RGB' end
   if name == 'GRAY' then return self:type(self.alpha and 'GrayscaleMatte' or 'Grayscale') end
   return (name == 'RGB' or name == 'sRGB') and self or error('graphicsmagick: there is no colorspace ' .. name, 2)
end

local function setting(self, field, value)
   if value == nil then return self[field] end
   self[field] = value
   return self
end

--- Returns or sets the format of toString: 'PNG', 'JPEG', 'PPM' or 'PGM'.
function Image:format(name) return setting(self, 'encoding', name) end

--- Returns or sets the bits in a saved level. Above 8, a PNG has 16.
function Image:depth(bits) return setting(self, 'bits', bits) end

--- Returns or sets the gamma that a PNG records, or 0. No pixel changes.
function Image:gamma(exponent) return setting(self, 'exponent', exponent) end

--- Returns or sets a JPEG's sampling: {1, 1, 1} keeps colour at the full resolution, and {2, 1, 1} at half.
function Image:samplingFactors(factors) return setting(self, 'factors', factors) or {} end

--- Returns the colour profile, whose name is 'icm', or sets the one that a PNG records. No pixel changes, where
--- GraphicsMagick would convert them from the profile before.
function Image:profile(name, contents)
   if not contents then return self.profiles[name:lower()] end
   self.profiles[name:lower()] = contents
   return self
end

--- Forgets the colour profile.
function Image:removeProfile()
   self.profiles = {}
   return self
end

--- Shows the image, as image.display does.
function Image:show(zoom)
   image.display{image = colors(self), zoom = zoom, min = 0, max = 1}
   return self
end

--- Reads a file as an RGB tensor of 3 x H x W. The type is 'float', 'double' or 'byte'.
function gm.load(path, typeName) return Image(path):toTensor(typeName or 'float', 'RGB', 'DHW') end

--- Returns a file's width, height and format, as the fields of a table.
function gm.info(path)
   local read = Image(path)
   local width, height = read:size()
   return {width = width, height = height, format = read:format()}
end

--- Writes a grey or RGB tensor, with its channels first, to a file.
function gm.save(path, x, quality)
   Image(x:dim() == 2 and x:contiguous():view(1, x:size(1), x:size(2)) or x, nil, 'DHW'):save(path, quality)
end
