local check = require 'check'
require 'optim'

check.case('a confusion matrix takes classes and scores, singly and in batches', function()
   local confusion = optim.ConfusionMatrix{'cat', 'dog', 'eel'}
   confusion:add(1, 1)
   confusion:add(torch.Tensor{0, 2, 1}, torch.Tensor{1, 0, 0})
   confusion:batchAdd(torch.FloatTensor{{0, 1, 0}, {0, 1, 0}, {1, 0, 0}}, torch.LongTensor{2, 2, 0})
   check.equal(confusion.mat, {{1, 1, 0}, {0, 2, 0}, {0, 0, 0}})
   check.equal(tostring(confusion), table.concat({
      'ConfusionMatrix:',
      '[[       1       1       0]   50.000% \t[class: cat]',
      ' [       0       2       0]   100.000% \t[class: dog]',
      ' [       0       0       0]]  nan% \t[class: eel]',
      ' + average row correct: 75% ',
      ' + average rowUcol correct (VOC measure): 58.333334326744% ',
      ' + global correct: 75%',
   }, '\n'))
   check.equal({confusion:farFrr()}, {{0.5, 0, -1}, {0, 0.5, -1}, {0.5, 0}, {0, 0.5}})
   check.fails(function() confusion:batchAdd(torch.Tensor{1, 4}, torch.Tensor{1, 1}) end, 'the classes are 1 to 3')
   check.equal(confusion.mat:sum(), 4)
   confusion:zero()
   check.equal({confusion.mat:sum(), confusion.totalValid}, {0, 0})
end)

local function contents(path)
   local file = assert(io.open(path))
   local text = file:read('*a')
   file:close()
   return text
end

check.case('a logger writes named columns into a new folder', function()
   local path = check.temp('a "b"; $c/train.log')
   local logger = optim.Logger(path):setNames{'loss', 'note'}
   logger:add{0.5, 'two\tparts'}
   logger:add{-20}
   check.equal(contents(path), 'loss\tnote\t\n 5.0000e-01\ttwo parts\t\n-2.0000e+01\t\t\n')
   check.equal(logger.symbols[1], {0.5, -20})
end)

check.case('the first row fixes the order of the columns', function()
   local path = check.temp('keys.log')
   local logger = optim.Logger(path)
   logger:add{a = 'a1', b = 'b1'}
   logger:add{b = 'b2', a = 'a2'}
   check.equal(contents(path), 'a\tb\t\na1\tb1\t\na2\tb2\t\n')
   check.fails(function() logger:add{c = 1} end, 'there is no column c')
   check.fails(function() logger:add{a = {}} end, 'only numbers and strings')
end)
