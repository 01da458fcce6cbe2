-- optim.Logger: writes rows of measurements as tab-separated text.
local optim = ...
local Logger = torch.class('optim.Logger', optim)

--- Makes a logger that writes to a file, with the time added to its name if timestamp is true, or else to the output.
function Logger:__init(filename, timestamp)
   self.name, self.file = filename or 'stdout', io.stdout
   if filename then
      local paths = require 'paths'
      paths.mkdir(paths.dirname(filename))
      local file, problem = io.open(timestamp and filename .. os.date('-%Y_%m_%d_%X') or filename, 'w')
      self.file = file or error('optim.Logger: ' .. problem, 3)
   end
   self.symbols, self.names, self.idx, self.styles = {}, {}, {}, {}
   self.empty, self.showPlot, self.logscale, self.defaultStyle = true, true, false, '+-'
   self.epsfile = filename and filename .. '.eps'
end

local function writeRow(self, cells)
   local line = {}
   -- A tab or a line break in a cell would shift the columns.
   for i, cell in ipairs(cells) do line[i] = tostring(cell):gsub('%c', ' ') .. '\t' end
   local _, problem = self.file:write(table.concat(line), '\n')
   if not problem then _, problem = self.file:flush() end
   if problem then error(('optim.Logger: cannot write %s: %s'):format(self.name, problem), 0) end
end

-- Fixes the columns from a table that maps each key of a row to its title.
local function start(self, titles)
   local header = {}
   self.names, self.keys, self.empty = titles, {}, false
   for key, title in pairs(titles) do
      table.insert(self.keys, key)
      table.insert(header, title)
      self.symbols[key], self.idx[title] = {}, key
   end
   writeRow(self, header)
end

--- Names the columns, for rows that are lists.
function Logger:setNames(names)
   start(self, names)
   return self
end

--- Writes a row of numbers and strings, and keeps them in the field symbols. The first row's keys name the columns,
--- unless setNames has.
function Logger:add(row)
   local titles, cells = {}, {}
   for key, value in pairs(row) do
      if type(value) ~= 'number' and type(value) ~= 'string' then
         error(('optim.Logger: only numbers and strings can be logged, not a %s'):format(torch.type(value)), 2)
      end
      if not self.empty and not self.symbols[key] then error(('optim.Logger: there is no column %s'):format(key), 2) end
      titles[key] = key
   end
   if self.empty then start(self, titles) end
   for i, key in ipairs(self.keys) do
      local value = row[key]
      cells[i] = type(value) == 'number' and ('%11.4e'):format(value) or value or ''
      self.symbols[key][#self.symbols[key] + 1] = value
   end
   writeRow(self, cells)
end

--- Keeps a plotting style, or a list of them, for each column in the field styles.
function Logger:style(styles)
   for key, style in pairs(styles) do self.styles[key] = type(style) == 'table' and style or {style} end
   return self
end

--- Sets the field logscale.
function Logger:setlogscale(on) self.logscale = on end

--- Sets the field showPlot.
function Logger:display(on) self.showPlot = on end

-- Returns the series of the columns with those titles, or of all. A column has one for each of its styles.
local function seriesOf(self, titles)
   local keys, series = #titles == 0 and self.keys or {}, {}
   for i, title in ipairs(titles) do
      keys[i] = self.idx[title] or error(('optim.Logger: there is no column %s'):format(title), 3)
   end
   for _, key in ipairs(keys) do
      local values, isNumeric = {}, false
      for i, value in ipairs(self.symbols[key]) do
         values[i], isNumeric = tonumber(value) or 0 / 0, isNumeric or tonumber(value)
      end
      for _, style in ipairs(isNumeric and #values > 1 and (self.styles[key] or {self.defaultStyle}) or {}) do
         table.insert(series, {tostring(self.names[key]), torch.DoubleTensor(values), style})
      end
   end
   return series
end

local function draw(self, gnuplot, series)
   gnuplot.logscale(self.logscale)
   gnuplot.plot(series)
   if self.plotRawCmd then gnuplot.raw(self.plotRawCmd) end
   gnuplot.grid(true)
   gnuplot.title(self.name)
end

--- Plots the columns with the given titles, or all, once they have two rows. The plot goes to the screen if showPlot
--- is true, and to the file named by the field epsfile, which is the log's name and .eps.
function Logger:plot(...)
   local series, gnuplot = seriesOf(self, {...}), require 'gnuplot'
   if #series == 0 then return end
   if self.epsfile then
      -- The figures are in the log, so the loss of their picture must not end a long run.
      local saved, problem = pcall(function()
         gnuplot.epsfigure(self.epsfile)
         draw(self, gnuplot, series)
         gnuplot.close()
      end)
      if not saved and not self.warned then io.stderr:write('optim.Logger: ', tostring(problem), '\n') end
      self.warned = not saved
   end
   if self.showPlot then
      self.figure = gnuplot.figure(self.figure)
      draw(self, gnuplot, series)
   end
end
