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
