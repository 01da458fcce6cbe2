-- nn.hessian: estimates the diagonal of the Hessian by passing it back as a gradient is, with every slope squared.
local nn = ...
local kit = getmetatable(nn).kit
local hessian = {}
nn.hessian = hessian

-- Returns a module like this one, in which the given fields differ. What a pass assigns to it is forgotten.
local function variant(module, fields)
   for field, value in pairs(module) do
      if fields[field] == nil then fields[field] = value end
   end
   return setmetatable(fields, getmetatable(module))
end

local function held(module, input)
   module.diagHessianInput = module.diagHessianInput or input.new()
   return module.diagHessianInput
end

--- Gives a module a tensor for each of the fields in curvatures, shaped like its fellow in gradients.
function hessian.initDiagHessianParameters(module, gradients, curvatures)
   held(module, module.gradInput)
   for i, field in ipairs(curvatures) do
      local gradient = module[gradients[i]]
      module[field] = module[field] or gradient and gradient.new(gradient:size()):zero()
   end
end

--- Computes diagHessianInput for a module that is linear in its input. weights names the fields to square.
function hessian.updateDiagHessianInput(module, input, diagHessianOutput, weights)
   local fields = {gradInput = held(module, input)}
   for _, field in ipairs(weights) do fields[field] = torch.cmul(module[field], module[field]) end
   module.diagHessianInput = variant(module, fields):updateGradInput(input, diagHessianOutput)
end

--- Computes diagHessianInput for a function of each element.
function hessian.updateDiagHessianInputPointWise(module, input, diagHessianOutput)
   hessian.updateDiagHessianInput(module, input, diagHessianOutput:clone():fill(1), {})
   module.diagHessianInput:pow(2):cmul(diagHessianOutput)
end

--- Adds to the fields in curvatures, for a module that is linear in the parameters whose gradients are named.
function hessian.accDiagHessianParameters(module, input, diagHessianOutput, gradients, curvatures)
   hessian.initDiagHessianParameters(module, gradients, curvatures)
   local fields, squares = {output = module.output.new()}, torch.cmul(input, input)
   for i, field in ipairs(gradients) do fields[field] = module[curvatures[i]] end
   local squared = variant(module, fields)
   squared:forward(squares)
   squared:accGradParameters(squares, diagHessianOutput, 1)
end

local function enableBases()
   local function undefined(self) kit.fail(self, 'updateDiagHessianInput is undefined') end
   nn.Module.updateDiagHessianInput, nn.Criterion.updateDiagHessianInput = undefined, undefined
   nn.Module.accDiagHessianParameters, nn.Module.initDiagHessianParameters = function() end, function() end

   -- Both methods get a third result, for the curvatures.
   local parameters, getParameters = nn.Module.parameters, nn.Module.getParameters
   function nn.Module:parameters()
      local values, gradients = parameters(self)
      if not values then return end
      if not self.weight then return values, gradients, {self.diagHessianBias} end
      return values, gradients, {self.diagHessianWeight, self.bias and self.diagHessianBias}
   end
   function nn.Module:getParameters()
      local values, gradients = getParameters(self)
      local curvatures = select(3, self:parameters())
      return values, gradients, curvatures and curvatures[1] and nn.Module.flatten(curvatures)
   end
end

local function enableSequential()
   local Sequential = nn.Sequential
   local function inputOf(self, i, input) return i > 1 and self.modules[i - 1].output or input end

   function Sequential:initDiagHessianParameters()
      for _, module in ipairs(self.modules) do module:initDiagHessianParameters() end
   end
   function Sequential:updateDiagHessianInput(input, curvature)
      for i = #self.modules, 1, -1 do
         local seen = inputOf(self, i, input)
         curvature = self:rethrowErrors(self.modules[i], i, 'updateDiagHessianInput', seen, curvature)
      end
      self.diagHessianInput = curvature
      return curvature
   end
   function Sequential:accDiagHessianParameters(input, curvature)
      for i = #self.modules, 1, -1 do
         self:rethrowErrors(self.modules[i], i, 'accDiagHessianParameters', inputOf(self, i, input), curvature)
         curvature = self.modules[i].diagHessianInput
      end
   end
   function Sequential:parameters()
      local values, gradients = nn.Container.parameters(self)
      local curvatures = {}
      for _, module in ipairs(self.modules) do
         for _, curvature in ipairs(select(3, module:parameters()) or {}) do table.insert(curvatures, curvature) end
      end
      return values, gradients, curvatures
   end
end

local function enableLayers()
   local GRADIENTS, CURVATURES = {'gradWeight', 'gradBias'}, {'diagHessianWeight', 'diagHessianBias'}
   for _, name in ipairs{'Linear', 'SpatialConvolution', 'SpatialConvolutionMM', 'SpatialConvolutionLocal',
      'SpatialFullConvolution', 'SpatialConvolutionMap', 'SpatialFullConvolutionMap'} do
      local class = nn[name]
      function class:initDiagHessianParameters() hessian.initDiagHessianParameters(self, GRADIENTS, CURVATURES) end
      function class:updateDiagHessianInput(input, curvature)
         hessian.updateDiagHessianInput(self, input, curvature, {'weight'})
         return self.diagHessianInput
      end
      function class:accDiagHessianParameters(input, curvature)
         hessian.accDiagHessianParameters(self, input, curvature, GRADIENTS, CURVATURES)
      end
   end
   for _, name in ipairs{'Tanh', 'TanhShrink', 'Square', 'Sqrt'} do
      nn[name].updateDiagHessianInput = function(self, input, curvature)
         hessian.updateDiagHessianInputPointWise(self, input, curvature)
         return self.diagHessianInput
      end
   end
   function nn.Reshape:updateDiagHessianInput(input, curvature)
      return held(self, input):set(kit.viewed(curvature, input:size()))
   end
   function nn.MSECriterion:updateDiagHessianInput(input)
      return held(self, input):resizeAs(input):fill(2 / (self.sizeAverage and input:nElement() or 1))
   end
   function nn.L1Cost:updateDiagHessianInput(input) return held(self, input):ne(input, 0) end
end

local enabled = false

--- Gives modules the methods initDiagHessianParameters, updateDiagHessianInput and accDiagHessianParameters, and has
--- parameters and getParameters return what those accumulate as a third result.
function hessian.enable()
   if enabled then return end
   enabled = true
   enableBases()
   enableSequential()
   enableLayers()
end
