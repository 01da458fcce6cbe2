-- nn.Jacobian and nn.SparseJacobian: they check a module's gradients against finite differences.
--
-- A Jacobian here has a row for each element that varies, and a column for each element of the output.
local nn = ...
local Jacobian = {}
nn.Jacobian = Jacobian

-- Returns the Jacobian whose columns probe gives, for each gradOutput that is 1 at one element and 0 elsewhere.
local function byOutput(module, input, varying, probe)
   local output = module:forward(input)
   local gradOutput, jacobian = output.new(output:size()), torch.Tensor(varying:nElement(), output:nElement())
   for column = 1, output:nElement() do
      gradOutput:zero():view(-1)[column] = 1
      jacobian:select(2, column):copy(probe(gradOutput))
   end
   return jacobian
end

--- Returns the Jacobian that the backward pass gives: of the input, or of a parameter that has the given gradient.
function Jacobian.backward(module, input, parameter, gradient)
   return byOutput(module, input, parameter or input, function(gradOutput)
      module:zeroGradParameters()
      local gradInput = module:updateGradInput(input, gradOutput)
      module:accGradParameters(input, gradOutput)
      return parameter and gradient or gradInput
   end)
end

--- Returns, in each column, a parameter after accUpdateGradParameters at a rate of 1 for that element of the output.
function Jacobian.backwardUpdate(module, input, parameter)
   local parameters = module:parameters()
   local saved = nn.utils.recursiveCopy({}, parameters)
   return byOutput(module, input, parameter, function(gradOutput)
      module:backwardUpdate(input, gradOutput, 1)
      local moved = parameter:clone()
      nn.utils.recursiveCopy(parameters, saved)
      return moved
   end)
end

--- Returns the Jacobian by central differences: of the input, or of a parameter.
function Jacobian.forward(module, input, parameter, step)
   local varying = parameter or input
   step = step or 1e-6
   local values = varying:clone():view(-1)
   local jacobian = torch.Tensor(values:size(1), module:forward(input):nElement())
   local function outputAt(i, value)
      values[i] = value
      varying:copy(values)
      return module:forward(input):typeAs(jacobian)
   end
   for i, value in ipairs(values:totable()) do
      local row = jacobian[i]:copy(outputAt(i, value + step))
      row:csub(outputAt(i, value - step)):div(2 * step)
      values[i] = value
   end
   varying:copy(values)
   return jacobian
end

--- Is backwardUpdate by central differences.
function Jacobian.forwardUpdate(module, input, parameter, step)
   local jacobian = Jacobian.forward(module, input, parameter, step)
   return jacobian:neg():add(parameter:clone():typeAs(jacobian):view(-1, 1):expandAs(jacobian))
end

local function scramble(tensor, least, most)
   least, most = least or -2, most or 2
   return tensor:copy(torch.rand(tensor:nElement()) * (most - least) + least)
end

local function gap(a, b)
   return a:nElement() == 0 and 0 or (a - b):abs():max()
end

--- Fills input from [least, most], and returns the largest error in the gradient of the input.
function Jacobian.testJacobian(module, input, least, most, step)
   scramble(input, least, most)
   return gap(Jacobian.forward(module, input, input, step), Jacobian.backward(module, input))
end

--- Fills input and a parameter from [least, most], and returns the largest error in that parameter's gradient.
function Jacobian.testJacobianParameters(module, input, parameter, gradient, least, most, step)
   scramble(input, least, most)
   scramble(parameter, least, most)
   return gap(Jacobian.backward(module, input, parameter, gradient), Jacobian.forward(module, input, parameter, step))
end

--- Is testJacobianParameters for accUpdateGradParameters.
function Jacobian.testJacobianUpdateParameters(module, input, parameter, least, most, step)
   scramble(input, least, most)
   scramble(parameter, least, most)
   return gap(Jacobian.backwardUpdate(module, input, parameter), Jacobian.forwardUpdate(module, input, parameter, step))
end

--- Returns how far the output, and how far gradInput, differ once the module has been cleared, saved and loaded.
function Jacobian.testIO(module, input, least, most)
   local spare = input:clone()
   local gradOutput = scramble(module:forward(input):clone(), least, most)
   local function backward(subject, seen)
      subject:zeroGradParameters()
      subject:backward(seen, gradOutput:clone())
      return subject.output:clone(), subject.gradInput:clone()
   end
   local output, gradInput = backward(module, input)
   assert(module:clearState() == module, 'clearState must return the module')
   local loaded = torch.deserialize(torch.serialize(module))
   loaded:forward(spare)
   local loadedOutput, loadedGradInput = backward(loaded, spare)
   return gap(output, loadedOutput), gap(gradInput, loadedGradInput)
end

--- Returns, by name, the error in each way of updating the parameter in one field from the gradient in another.
function Jacobian.testAllUpdate(module, input, field, gradientField)
   local rate = torch.uniform(0.1, 1)
   local reference = module:clone()
   local gradOutput = torch.rand(reference:forward(input):size())
   reference:zeroGradParameters()
   reference:backward(input, gradOutput)

   -- Runs each stage on all of count clones that share the parameter, which should then have moved count times.
   local function errorOf(count, stages)
      local clones, total = {module:clone()}, 0
      for i = 2, count do clones[i] = module:clone():share(clones[1], field) end
      for _, stage in ipairs(stages) do
         for _, clone in ipairs(clones) do stage(clone) end
      end
      for _, clone in ipairs(clones) do
         total = total + torch.add(module[field], -count * rate, reference[gradientField]):dist(clone[field])
      end
      return total
   end
   local function prepare(clone)
      clone:forward(input)
      clone:zeroGradParameters()
      clone:updateGradInput(input, gradOutput)
   end
   local errors = {}
   for name, stages in pairs{
      accGradParameters = {prepare, function(clone) clone:accGradParameters(input, gradOutput) end,
         function(clone) clone:updateParameters(rate) end},
      accUpdateGradParameters = {prepare, function(clone) clone:accUpdateGradParameters(input, gradOutput, rate) end},
   } do
      errors[name], errors[name .. ' [shared]'] = errorOf(1, stages), errorOf(2, stages)
   end
   return errors
end

--- Returns the field of that name after a pass of nn.hessian, for the loss that is half the squared norm of the output.
function Jacobian.backwardDiagHessian(module, input, field)
   local ones = module:forward(input):clone():fill(1)
   for _, name in ipairs{'diagHessianWeight', 'diagHessianBias'} do
      if module[name] then module[name]:zero() end
   end
   module:updateDiagHessianInput(input, ones)
   module:accDiagHessianParameters(input, ones)
   return module[field]
end

--- Is backwardDiagHessian from the first derivatives in a field, for a module that is linear.
function Jacobian.linearModuleDiagHessian(module, input, gradientField)
   local varying = gradientField ~= 'gradInput' and module[gradientField] or nil
   return Jacobian.backward(module, input, varying, varying):pow(2):sum(2):view(-1):typeAs(input)
end

--- Fills input from [least, most], and returns the largest difference between those two.
function Jacobian.testDiagHessian(module, input, gradientField, field, least, most)
   scramble(input, least, most)
   module:initDiagHessianParameters()
   local passed = Jacobian.backwardDiagHessian(module, input, field)
   return gap(passed, Jacobian.linearModuleDiagHessian(module, input, gradientField))
end

for _, name in ipairs{'Input', 'Weight', 'Bias'} do
   Jacobian['testDiagHessian' .. name] = function(module, input, least, most)
      return Jacobian.testDiagHessian(module, input, 'grad' .. name, 'diagHessian' .. name, least, most)
   end
end

-- A sparse sample has a row {index, value} for each entry, and only the values vary.
local SparseJacobian = {
   backwardUpdate = Jacobian.backwardUpdate, forwardUpdate = Jacobian.forwardUpdate,
   testAllUpdate = Jacobian.testAllUpdate,
}
nn.SparseJacobian = SparseJacobian

-- Returns the gradients of a sample's values, from a gradInput that has a row for each entry or for every index.
local function ofValues(gradInput, input)
   if type(gradInput) == 'table' then return gradInput[1]:select(2, 2):index(1, input:select(2, 1):long()) end
   return gradInput:select(2, 2)
end

--- Is Jacobian.backward for a sparse sample.
function SparseJacobian.backward(module, input, parameter, gradient)
   if parameter then return Jacobian.backward(module, input, parameter, gradient) end
   return byOutput(module, input, input:select(2, 2), function(gradOutput)
      return ofValues(module:updateGradInput(input, gradOutput), input)
   end)
end

--- Is Jacobian.forward for a sparse sample.
function SparseJacobian.forward(module, input, parameter)
   return Jacobian.forward(module, input, parameter or input:select(2, 2))
end

--- Is Jacobian.testJacobian for a sparse sample.
function SparseJacobian.testJacobian(module, input, least, most)
   scramble(input:select(2, 2), least, most)
   return gap(SparseJacobian.forward(module, input), SparseJacobian.backward(module, input))
end

--- Is Jacobian.testJacobianParameters for a sparse sample.
function SparseJacobian.testJacobianParameters(module, input, parameter, gradient, least, most)
   scramble(input:select(2, 2), least, most)
   scramble(parameter, least, most)
   return gap(Jacobian.backward(module, input, parameter, gradient), Jacobian.forward(module, input, parameter))
end

--- Is Jacobian.testJacobianUpdateParameters for a sparse sample.
function SparseJacobian.testJacobianUpdateParameters(module, input, parameter, least, most)
   scramble(input:select(2, 2), least, most)
   scramble(parameter, least, most)
   return gap(Jacobian.backwardUpdate(module, input, parameter), Jacobian.forwardUpdate(module, input, parameter))
end

--- Is Jacobian.testIO for a sparse sample.
function SparseJacobian.testIO(module, input, least, most)
   local gradOutput = scramble(module:forward(input):clone(), least, most)
   local function results(subject)
      subject:zeroGradParameters()
      local output, gradInput = subject:forward(input):clone(), subject:backward(input, gradOutput)
      return output, (torch.isTensor(gradInput) and gradInput or gradInput[1] or input.new()):clone()
   end
   local output, gradInput = results(module)
   local loadedOutput, loadedGradInput = results(torch.deserialize(torch.serialize(module)))
   return gap(output, loadedOutput), gap(gradInput, loadedGradInput)
end
