-- The functions for each extension, in the table where Torch7 kept them.
local image = ...

local types = {}
for extension, name in pairs{png = 'PNG', jpg = 'JPG', jpeg = 'JPG', ppm = 'PPM', pgm = 'PGM'} do
   types[extension] = {loader = image.load, saver = image['save' .. name], sizer = image.getPNGsize}
   types[extension:upper()] = types[extension]
end
image.supported_filetypes = types
