-- Times the image module on one thread. It runs unchanged on Torch7 and, given the command for that, runs each workload
-- on both in turn, with the same photograph, and prints wick's time over Torch7's.
--
--    wick scripts/bench/image.lua [-peer th] [-photo FILE.jpg] [-only PATTERN] [-seconds 0.3]
--
-- A row is the processor time of one call in milliseconds, as the best mean of three rounds, and a checksum.
require 'torch'
local image = require 'image'

local cmd = torch.CmdLine()
cmd:option('-peer', '', 'the command that runs a script on Torch7')
cmd:option('-photo', '', 'a JPEG file; by default a generated one of 500 x 375')
cmd:option('-only', '', 'a pattern for the names of the workloads')
cmd:option('-seconds', 0.3, 'the length of a round')
local options = cmd:parse(arg or {})
torch.setnumthreads(1)
torch.setdefaulttensortype('torch.FloatTensor')
torch.manualSeed(1)

local photo = options.photo
if photo == '' then
   -- The noise makes it as large as a photograph in ImageNet, about 100 KB.
   local scene = image.scale(image.lena(), 500, 375):add(torch.randn(3, 375, 500):mul(0.03))
   photo = os.tmpname()
   local file = assert(io.open(photo, 'wb'))
   file:write(image.compressJPG(scene, 94):storage():string())
   file:close()
end
torch.manualSeed(1)
local x = image.load(photo, 3, 'float')
local bytes, doubles, lab, hsv = image.load(photo, 3, 'byte'), x:double(), image.rgb2lab(x), image.rgb2hsv(x)
local png, flow = image.compressPNG(bytes), torch.randn(2, x:size(2), x:size(3)):mul(3)
local kernel, mask, turn = image.gaussian(5), x[1]:gt(0.5):float(), torch.Tensor{{0.9, 0.2}, {-0.2, 0.9}}
local batch = torch.rand(64, 3, 64, 64)

local workloads = {
   {'load, scale, crop', function() return image.crop(image.scale(image.load(photo, 3), '^256'), 'c', 224, 224) end},
   {'load jpeg', image.load, photo, 3, 'float'},
   {'load jpeg byte', image.load, photo, 3, 'byte'},
   {'decompress png', image.decompress, png},
   {'compress jpeg', image.compressJPG, x},
   {'png there and back', function() return image.decompress(image.compressPNG(x)) end},
   {'shrink bilinear', image.scale, x, 224, 224},
   {'shrink bilinear byte', image.scale, bytes, 224, 224},
   {'shrink bilinear double', image.scale, doubles, 224, 224},
   {'enlarge bilinear', image.scale, x, 800, 600},
   {'shrink bicubic', image.scale, x, 224, 224, 'bicubic'},
   {'enlarge bicubic', image.scale, x, 800, 600, 'bicubic'},
   {'shrink simple', image.scale, x, 224, 224, 'simple'},
   {'crop', image.crop, x, 'c', 224, 224},
   {'translate', image.translate, x, 10, -20},
   {'hflip', image.hflip, x},
   {'hflip byte', image.hflip, bytes},
   {'vflip', image.vflip, x},
   {'rotate simple', image.rotate, x, 0.3},
   {'rotate bilinear', image.rotate, x, 0.3, 'bilinear'},
   {'polar simple', image.polar, x, 'simple', 'full'},
   {'logpolar bilinear', image.logpolar, x, 'bilinear', 'valid'},
   {'warp simple', image.warp, x, flow, 'simple'},
   {'warp bilinear', image.warp, x, flow, 'bilinear'},
   {'warp bicubic', image.warp, x, flow, 'bicubic'},
   {'warp lanczos', image.warp, x, flow, 'lanczos'},
   {'affinetransform', image.affinetransform, x, turn},
   {'rgb2y', image.rgb2y, x},
   {'rgb2yuv', image.rgb2yuv, x},
   {'rgb2hsv', image.rgb2hsv, x},
   {'hsv2rgb', image.hsv2rgb, hsv},
   {'rgb2lab', image.rgb2lab, x},
   {'lab2rgb', image.lab2rgb, lab},
   {'convolve', image.convolve, x, kernel, 'same'},
   {'dilate', image.dilate, mask},
   {'toDisplayTensor', image.toDisplayTensor, batch, 2, 8},
}

local function measure(_, f, ...)
   local best = math.huge
   for _ = 1, 3 do
      local start, calls = os.clock(), 0
      repeat
         f(...)
         calls = calls + 1
      until os.clock() - start >= options.seconds
      best = math.min(best, (os.clock() - start) / calls)
   end
   return 1000 * best, f(...):double():norm()
end

local function quoted(text) return "'" .. text:gsub("'", [['\'']]) .. "'" end

local function measurePeer(name)
   local pipe = io.popen(('%s %s -photo %s -only %s -seconds %g')
      :format(options.peer, quoted(arg[0]), quoted(photo), quoted('^' .. name .. '$'), options.seconds))
   local time, checksum = pipe:read('*a'):match('(%S+) ms +(%S+)')
   pipe:close()
   return assert(tonumber(time), 'the peer printed no time'), tonumber(checksum)
end

for _, workload in ipairs(workloads) do
   if workload[1]:find(options.only) then
      local time, checksum = measure(unpack(workload))
      io.write(('%-24s %8.3f ms %12.6g'):format(workload[1], time, checksum))
      if options.peer ~= '' then
         local theirs, expected = measurePeer(workload[1])
         local agrees = math.abs(checksum - expected) <= 1e-4 * expected
         io.write((' %8.3f ms %6.2f%s'):format(theirs, time / theirs, agrees and '' or ' WRONG'))
      end
      io.write('\n')
   end
end
if options.photo == '' then os.remove(photo) end
