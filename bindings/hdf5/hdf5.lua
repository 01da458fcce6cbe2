-- Files, groups and datasets. Each is a handle and a path, so it costs nothing to make and can be sent to a thread.
local hdf5 = ...
local Handle = hdf5.Handle
hdf5.Handle = nil

local Group = torch.class('hdf5.HDF5Group', hdf5)
local DataSet = torch.class('hdf5.HDF5DataSet', hdf5)
local File = torch.class('hdf5.HDF5File', 'hdf5.HDF5Group', hdf5)
local Options = torch.class('hdf5.DataSetOptions', hdf5)

local function split(text, lengths)
   local list, at = {}, 0
   for i, length in ipairs(lengths:totable()) do list[i], at = text:sub(at + 1, at + length), at + length end
   return list
end

-- Turns what a read returns into a tensor, a string, or lists of strings nested as their shape says.
local function content(value, lengths, shape)
   if type(value) ~= 'string' then return value end
   local items, sizes = split(value, lengths), shape:totable()
   if #items == 0 then return items end
   for d = #sizes, 1, -1 do
      local lists = {}
      for i = 1, #items / sizes[d] do lists[i] = table.move(items, (i - 1) * sizes[d] + 1, i * sizes[d], 1, {}) end
      items = lists
   end
   return items[1]
end

local function isName(value)
   return type(value) == 'string' or type(value) == 'number'
end

-- Returns the path of what is at a path below a group. As in torch-hdf5, that may be a list of names.
local function below(group, path)
   if type(path) == 'table' then path = table.concat(path, '/') end
   if not isName(path) then error('hdf5: a path expected, got ' .. torch.type(path), 3) end
   path = tostring(path):gsub('^/+', '')
   return group._path == '/' and '/' .. path or path == '' and group._path or group._path .. '/' .. path
end

-- What groups and datasets have in common.
for _, Object in ipairs{Group, DataSet} do
   function Object:__init(handle, path)
      self._handle, self._path = handle, path
   end

   -- Without these, saving would take the methods read and write for its own.
   function Object:__write(stream)
      stream:writeObject{self._handle, self._path}
   end

   function Object:__read(stream)
      self:__init(table.unpack(stream:readObject()))
   end

   function Object:__tostring()
      return ('[%s %s]'):format(torch.type(self):sub(#'hdf5.' + 1), self._path)
   end

   --- Returns a table with the kind and an id, and for a dataset its shape, type, chunk and filters.
   function Object:info()
      local kind, id, shape, _, name, chunk, filters, lengths = self._handle:stat(self._path)
      if kind ~= 'dataset' then return {kind = kind, id = id} end
      chunk, filters = chunk:dim() > 0 and chunk:totable() or nil, split(filters, lengths)
      return {kind = kind, id = id, shape = shape:totable(), type = name, chunk = chunk, filters = filters}
   end

   --- Returns the names of the attributes, in order.
   function Object:attributes()
      return split(self._handle:attributes(self._path))
   end

   --- Returns the value of an attribute.
   function Object:attribute(name)
      return content(self._handle:attribute(self._path, name))
   end

   --- Does nothing: only a file needs closing.
   function Object:close() end
end

--- Returns the whole dataset: a tensor, a string, or lists of strings.
function DataSet:all()
   return content(self._handle:all(self._path))
end

--- Returns a part of the dataset. For each dimension it takes {first, last}, one index, or {} for all.
function DataSet:partial(...)
   local ranges, bounds = {...}, {}
   for d = 1, select('#', ...) do
      local first, last = ranges[d], ranges[d]
      if type(first) == 'table' and next(first) == nil then
         first, last = 1, self:dataspaceSize()[d] or 1
      elseif type(first) == 'table' then
         first, last = first[1], first[2] or first[1]
      end
      if not (tonumber(first) and tonumber(last)) then error(('hdf5: range %d is not {first, last}'):format(d), 2) end
      bounds[2 * d - 1], bounds[2 * d] = first, last
   end
   return content(self._handle:partial(self._path, table.unpack(bounds)))
end

--- Returns the sizes, as a list.
function DataSet:dataspaceSize()
   return (select(3, self._handle:stat(self._path)):totable())
end

--- Returns the function that makes an empty tensor of the dataset's type.
function DataSet:getTensorFactory()
   local class, name = select(4, self._handle:stat(self._path))
   if class == '' then error(('hdf5: %s has the %s type, which no tensor holds'):format(self._path, name), 2) end
   return torch.factory(class)
end

--- Returns the group or dataset at a path.
function Group:read(path)
   path = below(self, path or '')
   return (self._handle:stat(path) == 'group' and hdf5.HDF5Group or hdf5.HDF5DataSet)(self._handle, path)
end

--- Returns the names in the group, in order.
function Group:keys()
   return split(self._handle:list(self._path))
end

-- Scripts list a group through these fields of torch-hdf5's.
function Group:__index__(key)
   if key == '_rootGroup' then return hdf5.HDF5Group(self._handle, '/'), true end
   if key ~= '_children' then return false end
   local children = {}
   for _, name in ipairs(self:keys()) do children[name] = self:read(name) end
   return children, true
end

-- An object that has several paths, or contains itself, is read once.
local function readAll(object, known)
   local kind, id = object._handle:stat(object._path)
   if known[id] == nil and kind == 'dataset' then
      known[id] = object:all()
   elseif known[id] == nil and kind == 'group' then
      known[id] = {}
      for _, name in ipairs(object:keys()) do known[id][name] = readAll(object:read(name), known) end
   end
   return known[id]
end

--- Returns all that is in the group, as nested tables.
function Group:all()
   return readAll(self, {})
end

--- Returns the group at a path, which is made if it is missing.
function Group:getOrCreateChild(path)
   self._handle:createGroup(below(self, path))
   return self:read(path)
end
Group.createChild = Group.getOrCreateChild

-- Lists the groups and tensors in data, or returns nil and what is wrong with it.
local function flatten(path, data, items, within)
   items[#items + 1] = {path = path, tensor = torch.isTensor(data) and data}
   if torch.isTensor(data) then return items end
   if type(data) ~= 'table' then return nil, ('%s is a %s, not a tensor or a table'):format(path, torch.type(data)) end
   if within[data] then return nil, path .. ' contains itself' end
   within[data] = true
   for key, value in pairs(data) do
      if not isName(key) then return nil, ('%s has a %s as a key'):format(path, type(key)) end
      local _, problem = flatten(below({_path = path}, key), value, items, within)
      if problem then return nil, problem end
   end
   within[data] = nil
   return items
end

local function itemsOf(path, data)
   local items, problem = flatten(path, data, {}, {})
   return items or error('hdf5: ' .. problem, 3)
end

--- Writes a tensor as a dataset, or a table of them as a group, with any groups on the way to it.
function Group:write(path, data, options)
   options = options or {}
   for _, item in ipairs(itemsOf(below(self, path), data)) do
      if item.tensor then
         self._handle:write(item.path, item.tensor, options._deflate or 0, options._shuffle or false,
            options._checksum or false, table.unpack(options._chunking or {}))
      else
         self._handle:createGroup(item.path)
      end
   end
end

--- Adds rows to a chunked dataset, or to each of a table of them.
function Group:append(path, data)
   for _, item in ipairs(itemsOf(below(self, path), data)) do
      if item.tensor then self._handle:append(item.path, item.tensor) end
   end
end

local MODES = {r = true, ['r+'] = true, w = true, ['w-'] = true, a = true}

--- Opens a file: 'r' to read, 'r+' to add to it, 'w' to replace it, 'w-' to make it, or by default 'a' to add or make.
function hdf5.open(path, mode)
   if type(path) ~= 'string' then error('hdf5.open: a file name expected, got ' .. torch.type(path), 2) end
   if not MODES[mode or 'a'] then error(("hdf5.open: the mode is r, r+, w, w- or a, not '%s'"):format(mode), 2) end
   return hdf5.HDF5File(Handle(path, mode or 'a'), '/')
end
File.open = hdf5.open

--- Returns the file's absolute path.
function File:filename()
   return self._handle:filename()
end

function File:__tostring()
   return ('[HDF5File %s]'):format(self:filename())
end

--- Puts the changes so far in the file.
function File:flush()
   self._handle:flush('/')
end

--- Puts the changes in the file, and closes it.
function File:close()
   self._handle:close(true)
end

--- Closes the file, and drops the changes since it was opened or flushed.
function File:discard()
   self._handle:close(false)
end

--- Stores datasets in chunks of these sizes, so that they can be appended to.
function Options:setChunked(...)
   self._chunking = {...}
   return self
end

--- Compresses the chunks with gzip, at a level from 0 to 9, by default 6.
function Options:setDeflate(level)
   self._deflate = math.min(level or 6, 9)
   return self
end

--- Groups the bytes of numbers by significance, which helps compression.
function Options:setShuffle()
   self._shuffle = true
   return self
end

--- Gives each chunk a checksum.
function Options:setFletcher32()
   self._checksum = true
   return self
end

--- Does nothing: options hold no resources.
function Options:close() end

function Options:__tostring()
   return ('[DataSetOptions: chunking=%s]'):format(self._chunking and table.concat(self._chunking, 'x') or 'none')
end
