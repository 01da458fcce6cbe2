local check = require 'check'
local lfs = require 'lfs'

local file = check.temp('file')
assert(io.open(file, 'w')):write('hello'):close()

check.case('attributes come as a table, singly, or into a table', function()
   local all = lfs.attributes(file)
   check.equal({all.mode, all.size, all.nlink, all.permissions:sub(1, 3)}, {'file', 5, 1, 'rw-'})
   check.equal(lfs.attributes(check.temp('.'), 'mode'), 'directory')
   check.equal(lfs.attributes(file, {mine = 1}).mine, 1)
   check.raises(function() lfs.attributes(file, 'colour') end, "invalid attribute name 'colour'")
   check.equal({lfs.attributes('/no/such')},
      {nil, "cannot obtain information from file '/no/such': No such file or directory", 2})
end)

check.case('touch sets both times', function()
   lfs.touch(file, 1000, 2000)
   check.equal({lfs.attributes(file, 'access'), lfs.attributes(file, 'modification')}, {1000, 2000})
   lfs.touch(file, 3000)
   check.equal(lfs.attributes(file, 'modification'), 3000)
   lfs.touch(file)
   check.near(lfs.attributes(file, 'modification'), os.time(), 600)
end)

check.case('links are followed or not', function()
   local link = check.temp('link')
   check.equal(lfs.link(file, link, true), true)
   check.equal({lfs.attributes(link, 'mode'), lfs.symlinkattributes(link, 'mode')}, {'file', 'link'})
   check.equal(lfs.symlinkattributes(link).target, file)
   lfs.link(file, check.temp('twin'))
   check.equal(lfs.attributes(file, 'ino'), lfs.attributes(check.temp('twin'), 'ino'))
end)

check.case('folders are made, listed and removed', function()
   local folder = check.temp('folder')
   check.equal({lfs.mkdir(folder .. '/a')}, {nil, 'No such file or directory', 2})
   check.equal({lfs.mkdir(folder), lfs.mkdir(folder .. '/a')}, {true, true})
   local names = {}
   for name in lfs.dir(folder) do names[name] = true end
   check.equal(names, {['.'] = true, ['..'] = true, a = true})
   local _, listing = lfs.dir(folder)
   check.equal(names[listing:next()], true)
   listing:close()
   check.raises(function() listing:next() end, 'closed directory')
   check.equal({lfs.rmdir(folder .. '/a'), lfs.rmdir(folder)}, {true, true})
   check.raises(function() lfs.dir(folder) end, 'cannot open ' .. folder .. ': No such file or directory')
end)

check.case('chdir says why it cannot', function()
   check.equal(lfs.chdir(lfs.currentdir()), true)
   check.contains(select(2, lfs.chdir('/no/such')), "Unable to change working directory to '/no/such'")
end)

check.case('files and folders are locked', function()
   local open = assert(io.open(file))
   check.equal({lfs.lock(open, 'r'), (lfs.unlock(open)), (lfs.lock(open, 'w'))}, {true, true})
   open:close()
   local lock = lfs.lock_dir(check.temp('.'))
   check.equal(select(2, lfs.lock_dir(check.temp('.'))), 'File exists')
   lock:free()
   check.equal(lfs.symlinkattributes(check.temp('lockfile.lfs')), nil)
end)
