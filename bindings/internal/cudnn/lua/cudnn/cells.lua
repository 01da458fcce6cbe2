-- One direction of one layer of a cudnn.RNN, over a whole batch of sequences.
--
-- Sequences are packed: a matrix has the rows of the first step, then those of the second, and so on. The longest
-- sequences come first in the batch, so the ones that a step has are always its first rows.
--
-- A run is a table of such matrices, which the backward pass reads and adds to:
--    input, output     what went in and what came out
--    before            the hidden state that each row started from
--    gates             the products of the weights with the input, which a step may overwrite
--    ofGates, ofHidden the gradients with respect to those, and to the products with the hidden state
local THNN = require 'nn.THNN'

local function plain(activate, chain)
   return {
      gates = 1,
      step = function(run, rows, product, weights)
         local sum = rows(run.gates):add(product)
         activate(sum:add((weights.inputBias + weights.hiddenBias):view(1, -1):expandAs(sum)), rows(run.output))
      end,
      stepBack = function(run, rows, ofState)
         chain(rows(run.output), ofState, rows(run.ofGates))
         ofState:zero()
      end,
   }
end

-- How each mode takes a step. stepBack turns the gradients of the new state into the part of those of the old one that
-- does not pass through the weights.
local MODES = {
   CUDNN_RNN_RELU = plain(function(sum, output) THNN.Threshold_updateOutput(sum, output, 0, 0, false) end,
      function(output, gradient, ofSum) THNN.Threshold_updateGradInput(output, gradient, ofSum, 0, 0, false) end),
   CUDNN_RNN_TANH = plain(THNN.Tanh_updateOutput,
      function(output, gradient, ofSum) THNN.Tanh_updateGradInput(output, gradient, ofSum, output) end),
   CUDNN_LSTM = {
      gates = 4, keeps = {cellBefore = 1, cellAfter = 1},
      step = function(run, rows, product, weights, cell)
         THNN.LSTMFused_updateOutput(rows(run.gates), product, weights.inputBias, weights.hiddenBias,
            rows(run.cellBefore):copy(cell), rows(run.output), cell)
         rows(run.cellAfter):copy(cell)
      end,
      stepBack = function(run, rows, ofState, ofCell)
         THNN.LSTMFused_updateGradInput(rows(run.gates), rows(run.ofGates), rows(run.cellBefore), rows(run.cellAfter),
            ofState, ofCell, ofCell)
         ofState:zero()
      end,
   },
   CUDNN_GRU = {
      gates = 3, keeps = {saved = 5}, resets = true,
      step = function(run, rows, product, weights)
         THNN.GRUFused_updateOutput(rows(run.gates), product, weights.inputBias, weights.hiddenBias, rows(run.before),
            rows(run.output), rows(run.saved))
      end,
      stepBack = function(run, rows, ofState)
         THNN.GRUFused_updateGradInput(rows(run.ofGates), rows(run.ofHidden), ofState, ofState, rows(run.saved))
      end,
   },
}

local cells = {MODES = MODES}

-- Calls visit for each step, with a function that takes its rows from a packed matrix, and their count.
local function eachStep(counts, backwards, visit)
   local firsts = {1}
   for step, count in ipairs(counts) do firsts[step + 1] = firsts[step] + count end
   for i = 1, #counts do
      local step = backwards and #counts + 1 - i or i
      visit(function(packed) return packed:narrow(1, firsts[step], counts[step]) end, counts[step])
   end
end

-- Returns the run over input. state and cell start as the first ones, and end as the last.
function cells.forward(mode, weights, input, counts, reversed, state, cell)
   local length, units = input:size(1), state:size(2)
   local run = {input = input, output = input.new(length, units), before = input.new(length, units)}
   for name, width in pairs(mode.keeps or {}) do run[name] = input.new(length, width * units) end
   run.gates = weights.input and torch.mm(input, weights.input:t()) or input:repeatTensor(1, mode.gates)
   local product = input.new()
   eachStep(counts, reversed, function(rows, count)
      local active = state:narrow(1, 1, count)
      product:mm(rows(run.before):copy(active), weights.hidden:t())
      mode.step(run, rows, product, weights, cell:narrow(1, 1, count))
      active:copy(rows(run.output))
   end)
   return run
end

-- Adds to gradInput. ofState and ofCell start as the gradients of the last state, and end as those of the first.
function cells.backward(mode, weights, run, gradInput, gradOutput, counts, reversed, ofState, ofCell)
   run.ofGates = run.gates.new(run.gates:size())
   run.ofHidden = mode.resets and run.gates.new(run.gates:size()) or run.ofGates
   eachStep(counts, not reversed, function(rows, count)
      local active = ofState:narrow(1, 1, count):add(rows(gradOutput))
      mode.stepBack(run, rows, active, ofCell:narrow(1, 1, count))
      active:addmm(rows(run.ofHidden), weights.hidden)
   end)
   if weights.input then return gradInput:addmm(run.ofGates, weights.input) end
   return gradInput:add(run.ofGates:view(gradInput:size(1), mode.gates, -1):sum(2))
end

-- Adds to the gradients of the weights, after the backward pass.
function cells.learn(gradients, run, scale)
   if gradients.input then gradients.input:addmm(scale, run.ofGates:t(), run.input) end
   gradients.hidden:addmm(scale, run.ofHidden:t(), run.before)
   gradients.inputBias:add(scale, run.ofGates:sum(1))
   gradients.hiddenBias:add(scale, run.ofHidden:sum(1))
end

return cells
