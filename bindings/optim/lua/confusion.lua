-- optim.ConfusionMatrix: counts how often each class is taken for each other.
local optim = ...
local ConfusionMatrix = torch.class('optim.ConfusionMatrix', optim)

--- Makes an empty matrix for a number of classes, a list of their names, or both. The field mat has a row for each
--- target and a column for each prediction.
function ConfusionMatrix:__init(count, names)
   if type(count) == 'table' then count, names = #count, count end
   if type(count) ~= 'number' or count < 1 then
      error('optim.ConfusionMatrix needs a number of classes or a list of them', 3)
   end
   self.nclasses, self.classes, self.mat = count, names or {}, torch.LongTensor(count, count)
   self.valids, self.unionvalids = torch.FloatTensor(count), torch.FloatTensor(count)
   -- Torch7 needs these to use a save.
   self._target, self._prediction, self._max = torch.FloatTensor(), torch.FloatTensor(), torch.FloatTensor()
   self._pred_idx, self._targ_idx = torch.LongTensor(), torch.LongTensor()
   self:zero()
end

--- Forgets all that was counted.
function ConfusionMatrix:zero()
   for _, field in ipairs{'mat', 'valids', 'unionvalids'} do self[field]:zero() end
   self.totalValid, self.averageValid = 0, 0
end

-- Counts pairs of classes from two lists. A target below 1 means that there is none.
local function count(self, predictions, targets)
   if #predictions ~= #targets then
      error(('%d predictions do not match %d targets'):format(#predictions, #targets), 3)
   end
   for i, target in ipairs(targets) do
      local prediction = predictions[i]
      if target >= 1 and not (target <= self.nclasses and prediction >= 1 and prediction <= self.nclasses) then
         error(('prediction %g for target %g is out of range: the classes are 1 to %d')
            :format(prediction, target, self.nclasses), 3)
      end
   end
   for i, target in ipairs(targets) do
      if target >= 1 then
         local cell = {target, predictions[i]}
         self.mat[cell] = self.mat[cell] + 1
      end
   end
end

local function classOf(value)
   if type(value) == 'number' then return value end
   if not torch.isTensor(value) or value:dim() ~= 1 then error('a class or a vector of scores is expected', 3) end
   return select(2, value:max(1))[1]
end

local function classesOf(batch)
   if not torch.isTensor(batch) or batch:dim() ~= 1 and batch:dim() ~= 2 then
      error('a vector of classes or a matrix of scores is expected', 3)
   end
   if batch:dim() == 1 then return batch:totable() end
   return (batch:size(2) == 1 and batch or select(2, batch:max(2))):select(2, 1):totable()
end

--- Counts one example. Each argument is a class, or a vector with a score for each class.
function ConfusionMatrix:add(prediction, target)
   count(self, {classOf(prediction)}, {classOf(target)})
end

--- Counts a batch. Each argument is a vector of classes, or a matrix with a row of scores for each example.
function ConfusionMatrix:batchAdd(predictions, targets)
   count(self, classesOf(predictions), classesOf(targets))
end

--- Computes the fields valids and unionvalids (for each class), averageValid, averageUnionValid and totalValid.
function ConfusionMatrix:updateValids()
   local counts = self.mat:double()
   local hits, targets, predictions = counts:diag(), counts:sum(2), counts:sum(1)
   self.valids:copy(torch.cdiv(hits, targets))
   self.unionvalids:copy(torch.cdiv(hits, (targets + predictions):csub(hits)))
   self.totalValid = hits:sum() / counts:sum()
   local seen = targets:gt(0)
   local function average(rates) return seen:any() and rates:maskedSelect(seen):sum() / seen:sum() or 0 / 0 end
   self.averageValid, self.averageUnionValid = average(self.valids), average(self.unionvalids)
end

--- Returns each class's rate of false rejections and of false acceptances, with -1 for a class that was never a target,
--- and then the same two without those classes.
function ConfusionMatrix:farFrr()
   local counts = self.mat:double()
   local targets = counts:sum(2)
   local seen, unseen = targets:gt(0), targets:eq(0)
   local rates = counts:cdiv(targets:cmax(1):expandAs(counts))
   local rejected = (1 - rates:diag()):maskedFill(unseen, -1):type(torch.getdefaulttensortype())
   local accepted = (rates:sum(1)[1] - rates:diag()):div(seen:sum() - 1):maskedFill(unseen, -1):typeAs(rejected)
   return rejected, accepted, rejected:maskedSelect(seen), accepted:maskedSelect(seen)
end

function ConfusionMatrix:__tostring__()
   self:updateValids()
   local cell = '%' .. math.max(8, 1 + math.ceil(math.log10(math.max(self.mat:max(), 1)))) .. 'd'
   local lines = {'ConfusionMatrix:'}
   for class, row in ipairs(self.mat:totable()) do
      local label = self.classes[1] and ('\t[class: %s]'):format(self.classes[class] or '') or ''
      for i, times in ipairs(row) do row[i] = cell:format(times) end
      lines[class + 1] = ('%s[%s]%s  %.3f%% %s'):format(class == 1 and '[' or ' ', table.concat(row),
         class == self.nclasses and ']' or ' ', 100 * self.valids[class], label)
   end
   table.insert(lines, (' + average row correct: %.14g%% '):format(100 * self.averageValid))
   table.insert(lines, (' + average rowUcol correct (VOC measure): %.14g%% '):format(100 * self.averageUnionValid))
   table.insert(lines, (' + global correct: %.14g%%'):format(100 * self.totalValid))
   return table.concat(lines, '\n')
end

-- The window in which each matrix was last shown. It is no field, since matrices are saved.
local windows = setmetatable({}, {__mode = 'k'})

local function ranking(self, by, counts, rates)
   local keys, order = ({score = rates:diag(), occurrence = counts:sum(2):view(-1)})[by], {}
   if not keys then error('sort mode must be one of: score | occurrence', 3) end
   for class = 1, self.nclasses do order[class] = class end
   table.sort(order, function(a, b) return keys[a] > keys[b] or keys[a] == keys[b] and a < b end)
   return order
end

--- Returns an RGB picture of the matrix, with each row in percent and then its class's share of the targets and name.
--- The classes are sorted by 'score' or 'occurrence'. A cell is block = 25 pixels wide, and the names get
--- legendWidth = 200. If display is true, it also shows the picture, in place of the last that it showed.
function ConfusionMatrix:render(by, display, block, legendWidth)
   local image, counts = require 'image', self.mat:double()
   block, legendWidth = block or 25, legendWidth or 200
   local targets, side = counts:sum(2), self.nclasses * block
   local rates = torch.cdiv(counts, torch.cmax(targets, 1):expandAs(counts))
   local order, picture = ranking(self, by or 'score', counts, rates), torch.Tensor(3, side, side + legendWidth):zero()
   picture:narrow(3, 1, side):fill(0.1)
   local function write(text, left, row, level)
      if block < 9 then return end
      image.drawText(picture, text, left, (row - 1) * block + math.floor((block - 8) / 2),
         {color = {level, level, level}, wrap = false, inplace = true})
   end
   local inner = math.max(block - 1, 1)
   for row, target in ipairs(order) do
      local band = picture:narrow(2, (row - 1) * block + 1, inner)
      for column, prediction in ipairs(order) do
         local rate = rates[{target, prediction}]
         local text = ('%d'):format(math.floor(100 * rate + 0.5))
         band:narrow(3, (column - 1) * block + 1, inner):fill(rate)
         if rate > 0 and 6 * #text < block then
            write(text, (column - 1) * block + math.floor((block - 6 * #text) / 2), row, rate > 0.5 and 0 or 255)
         end
      end
      write(('%5.1f%%'):format(100 * targets[target][1] / math.max(targets:sum(), 1)), side + 4, row, 150)
      write(tostring(self.classes[target] or target), side + 50, row, 255)
   end
   if display then
      self:updateValids()
      windows[self] = image.display{image = picture, min = 0, max = 1, win = windows[self],
         legend = ('%.3f%% correct, and %.3f%% by class'):format(100 * self.totalValid, 100 * self.averageValid)}
   end
   return picture
end
