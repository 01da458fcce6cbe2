local check = require 'check'
local image = require 'image'

local function write(name, contents)
   local file = assert(io.open(check.temp(name), 'wb'))
   file:write(contents)
   file:close()
   return check.temp(name)
end

local function everyLevel(channels)
   return torch.range(0, 256 * channels - 1):mul(7):remainder(256):byte():view(channels, 8, 32)
end

check.case('loading and saving loses no level, in any type', function()
   for _, file in ipairs{{'grey.png', 1}, {'rgb.PNG', 3}, {'rgba.png', 4}, {'a.ppm', 3}, {'a.pgm', 1}} do
      local path, x = check.temp(file[1]), everyLevel(file[2])
      image.save(path, x)
      check.equal(image.getSize(path), {file[2], 8, 32})
      for _, type in ipairs{'float', 'double'} do image.save(path, image.load(path, nil, type)) end
      check.equal(image.load(path, nil, 'byte'), x, file[1])
   end
end)

check.case('levels are limited, and rounded down', function()
   local packed = image.compressPNG(torch.Tensor{{-1, 0 / 0, 0.999, 0.5, 2}})
   check.equal(image.decompress(packed, 1, 'byte'), {{{0, 0, 254, 127, 255}}})
end)

check.case('an opaque alpha channel is kept', function()
   check.equal(image.decompress(image.compressPNG(torch.ones(4, 1, 1))), torch.ones(4, 1, 1))
end)

check.case('depth chooses the channels', function()
   local function sizes(channels, depth)
      return image.decompress(image.compressPNG(everyLevel(channels)), depth):size()
   end
   for channels = 1, 4 do
      check.equal(sizes(channels, 3), {3, 8, 32})
      check.equal(sizes(channels, 1), channels == 1 and {1, 8, 32} or {8, 32})
   end
end)

check.case('the type is the default one unless it is named', function()
   local packed = image.compressJPG(everyLevel(3), 90)
   torch.setdefaulttensortype('torch.FloatTensor')
   local types = {image.decompress(packed):type(), image.decompressJPG(packed, 3, 'double'):type(), image.lena():type()}
   torch.setdefaulttensortype('torch.DoubleTensor')
   check.equal(types, {'torch.FloatTensor', 'torch.DoubleTensor', 'torch.FloatTensor'})
end)

check.case('the contents tell the format, and the name does not', function()
   image.savePNG(check.temp('really-a-png.JPEG'), everyLevel(3))
   check.equal(image.loadJPG(check.temp('really-a-png.JPEG'), 3, 'byte'), everyLevel(3))
   check.equal({image.is_supported('JPG'), image.is_supported('gif'), image.is_supported(nil)}, {true, false, false})
end)

check.case('Netpbm files as people write them', function()
   for _, contents in ipairs{
      'P2\n# a comment\n3 1\n15\n0 3 15', 'P2 3 1 15\r\n0\r\n3\r\n15\r\n', 'P5\r\n3 1\r\n255\r\n\0\51\255',
      'P5 3 1 5 \0\1\5', 'P5 3 1 65535\n\0\0\51\51\255\255',
   } do
      check.near(image.load(write('a.pgm', contents)), {{{0, 0.2, 1}}}, 1e-15, contents)
   end
end)

check.case('a bad file is named, with the reason', function()
   local jpeg = image.compressJPG(everyLevel(3)):storage():string()
   check.fails(function() image.load(check.temp('absent.png')) end, 'absent.png')
   check.fails(function() image.load(write('empty.jpg', '')) end, 'empty.jpg', 'not a PNG, JPEG')
   check.fails(function() image.load(write('cut.jpg', jpeg:sub(1, -40))) end, 'cut.jpg', 'at byte', 'unexpected EOF')
   check.fails(function() image.load(write('huge.ppm', 'P6 99999 99999 255\n')) end, 'huge.ppm', 'too large')
   check.fails(function() image.load(write('hollow.ppm', 'P6 9999 9999 255\n')) end, 'cannot hold')
   check.fails(function() image.load(write('bright.pgm', 'P2 1 1 9 10')) end, 'level 10')
end)

check.case('a failed save leaves the file as it was', function()
   local path = write('kept.jpg', 'precious')
   check.fails(function() image.save(path, everyLevel(4)) end, 'kept.jpg', '4 channels')
   check.equal(check.contents(path), 'precious')
   check.fails(function() image.save(check.temp('a.gif'), everyLevel(3)) end, 'a.gif', '.png')
end)

check.case('workers load and transform pictures', function()
   local path, results = check.temp('shared.jpg'), {}
   image.save(path, everyLevel(3))
   local pool = require('threads').Threads(2, function() require 'image' end)
   for side = 1, 4 do
      pool:addjob(function() return image.minmax{tensor = image.scale(image.load(path, 3), 4 * side)} end,
         function(x) results[side] = x end)
   end
   pool:terminate()
   for side = 1, 4 do check.equal(results[side], image.minmax{tensor = image.scale(image.load(path, 3), 4 * side)}) end
end)
