-- The methods that take one step for each gradient.
--
-- Each is method(objective, x [, config [, state]]). objective(x) returns the loss and its gradient; the method moves
-- x, and returns it and {loss}. The fields of state have Torch7's names, so that its checkpoints resume here.
local optim = ...

local function tables(config, state)
   config = config or {}
   return config, state or config
end

-- Returns the loss and its gradient, to which the weight decay is added in place.
local function evaluate(objective, x, config)
   local loss, gradient = objective(x)
   if not torch.isTensor(gradient) or gradient:nElement() ~= x:nElement() then
      error(('the objective must return a loss and a gradient of %d elements'):format(x:nElement()), 3)
   end
   if (config.weightDecay or 0) ~= 0 then gradient:add(config.weightDecay, x) end
   return loss, gradient
end

-- Returns the tensor that state keeps under a name. It starts with the sizes of x, and zeros or the given value.
local function kept(state, name, x, start)
   state[name] = state[name] or x.new(x:size()):fill(start or 0)
   return state[name]
end

-- Counts a step in a field of state, and returns the learning rate for that step.
local function advance(config, state, counter, defaultRate)
   local taken = state[counter] or 0
   state[counter] = taken + 1
   return (config.learningRate or defaultRate) / (1 + taken * (config.learningRateDecay or 0))
end

local function blend(average, keep, values) return average:mul(keep):add(1 - keep, values) end
local function blendSquares(average, keep, values) return average:mul(keep):addcmul(1 - keep, values, values) end

-- Applies the learning rate that each parameter has for itself, if there are any.
local function individually(direction, config, state)
   if not config.learningRates then return direction end
   return kept(state, 'deltaParameters', direction):copy(config.learningRates):cmul(direction)
end

--- Takes a step of gradient descent. config: learningRate, learningRateDecay, weightDecay, momentum, dampening,
--- nesterov, and the tensors learningRates and weightDecays.
function optim.sgd(objective, x, config, state)
   config, state = tables(config, state)
   local momentum = config.momentum or 0
   local dampening = config.dampening or momentum
   if config.nesterov and (momentum <= 0 or dampening ~= 0) then
      error('optim.sgd: nesterov needs a positive momentum, and a dampening of 0', 2)
   end
   local loss, direction = evaluate(objective, x, config)
   if config.weightDecays and (config.weightDecay or 0) == 0 then
      direction:addcmul(kept(state, 'decayParameters', x):copy(config.weightDecays), x)
   end
   if momentum ~= 0 then
      state.dfdx = state.dfdx and state.dfdx:mul(momentum):add(1 - dampening, direction) or direction:clone()
      direction = config.nesterov and direction:add(momentum, state.dfdx) or state.dfdx
   end
   return x:add(-advance(config, state, 'evalCounter', 1e-3), individually(direction, config, state)), {loss}
end

--- Takes a step of Nesterov's accelerated gradient. config: learningRate, learningRateDecay, weightDecay, momentum,
--- and the tensor learningRates.
function optim.nag(objective, x, config, state)
   config, state = tables(config, state)
   local momentum = config.momentum or 0.9
   if momentum <= 0 then error('optim.nag: the momentum must be positive', 2) end
   local velocity = kept(state, 'dfdx', x):mul(momentum)
   local loss, gradient = evaluate(objective, x:add(velocity), config)
   local rate, direction = advance(config, state, 'evalCounter', 1e-3), individually(gradient, config, state)
   velocity:add(-rate, direction)
   return x:add(-rate, direction), {loss}
end

--- Takes a step of Adam. config: learningRate, learningRateDecay, weightDecay, beta1, beta2, epsilon.
function optim.adam(objective, x, config, state)
   config, state = tables(config, state)
   local loss, gradient = evaluate(objective, x, config)
   local rate, beta1, beta2 = advance(config, state, 't', 1e-3), config.beta1 or 0.9, config.beta2 or 0.999
   local mean, squares = blend(kept(state, 'm', x), beta1, gradient), blendSquares(kept(state, 'v', x), beta2, gradient)
   local spread = kept(state, 'denom', x):sqrt(squares):add(config.epsilon or 1e-8)
   -- Both averages started at zero, which these factors make up for.
   return x:addcdiv(-rate * math.sqrt(1 - beta2 ^ state.t) / (1 - beta1 ^ state.t), mean, spread), {loss}
end

--- Takes a step of AdaMax. config: learningRate, weightDecay, beta1, beta2, epsilon.
function optim.adamax(objective, x, config, state)
   config, state = tables(config, state)
   local loss, gradient = evaluate(objective, x, config)
   local beta1 = config.beta1 or 0.9
   state.t = (state.t or 0) + 1
   local mean = blend(kept(state, 'm', x), beta1, gradient)
   local peak = kept(state, 'u', x):mul(config.beta2 or 0.999)
      :cmax(kept(state, 'magnitude', x):abs(gradient):add(config.epsilon or 1e-38))
   return x:addcdiv(-(config.learningRate or 2e-3) / (1 - beta1 ^ state.t), mean, peak), {loss}
end

--- Takes a step of AdaGrad. config: learningRate, learningRateDecay, weightDecay.
function optim.adagrad(objective, x, config, state)
   config, state = tables(config, state)
   local loss, gradient = evaluate(objective, x, config)
   local squares = kept(state, 'paramVariance', x):addcmul(gradient, gradient)
   local spread = kept(state, 'paramStd', x):sqrt(squares):add(1e-10)
   return x:addcdiv(-advance(config, state, 'evalCounter', 1e-3), gradient, spread), {loss}
end

--- Takes a step of AdaDelta. config: rho, eps, weightDecay.
function optim.adadelta(objective, x, config, state)
   config, state = tables(config, state)
   local loss, gradient = evaluate(objective, x, config)
   local rho, eps = config.rho or 0.9, config.eps or 1e-6
   local function root(name, squares) return kept(state, name, x):add(squares, eps):sqrt() end
   local ofGradients, ofSteps = blendSquares(kept(state, 'paramVariance', x), rho, gradient), kept(state, 'accDelta', x)
   local step = root('delta', ofSteps):cdiv(root('paramStd', ofGradients)):cmul(gradient)
   blendSquares(ofSteps, rho, step)
   state.evalCounter = (state.evalCounter or 0) + 1
   return x:csub(step), {loss}
end

--- Takes a step of RMSProp. config: learningRate, weightDecay, alpha, epsilon, initialMean.
function optim.rmsprop(objective, x, config, state)
   config, state = tables(config, state)
   local loss, gradient = evaluate(objective, x, config)
   local squares = blendSquares(kept(state, 'm', x, config.initialMean), config.alpha or 0.99, gradient)
   local spread = kept(state, 'tmp', x):sqrt(squares):add(config.epsilon or 1e-8)
   return x:addcdiv(-(config.learningRate or 1e-2), gradient, spread), {loss}
end

--- Compares the gradient that an objective gives at x with central differences of the given step. Returns their
--- relative distance, the gradient and the estimate.
function optim.checkgrad(objective, x, step)
   step = step or 1e-7
   -- The objective may write every gradient into one tensor.
   local gradient = select(2, evaluate(objective, x, {})):clone():viewAs(x)
   local point, estimate = x:clone():view(-1), gradient.new(x:nElement())
   local function lossAt(i, value)
      point[i] = value
      local loss = objective(x:copy(point))
      return torch.isTensor(loss) and loss:sum() or loss
   end
   for i, value in ipairs(point:totable()) do
      estimate[i] = (lossAt(i, value + step) - lossAt(i, value - step)) / (2 * step)
      point[i] = value
   end
   x:copy(point)
   return gradient:dist(estimate) / (gradient + estimate):norm(), gradient, estimate:viewAs(x)
end

--- Takes a step of averaged gradient descent, and also returns the mean of x since step t0. config: eta0, lambda,
--- alpha, t0.
function optim.asgd(objective, x, config, state)
   config, state = tables(config, state)
   local first, decay = config.eta0 or 1e-4, config.lambda or 1e-4
   local rate, share = state.eta_t or first, state.mu_t or 1
   local loss, gradient = evaluate(objective, x, {})
   x:mul(1 - decay * rate):add(-rate, gradient)
   blend(kept(state, 'ax', x), 1 - share, x)
   state.t = (state.t or 0) + 1
   state.eta_t = first / (1 + decay * first * state.t) ^ (config.alpha or 0.75)
   state.mu_t = 1 / math.max(1, state.t - (config.t0 or 1e6))
   return x, {loss}, state.ax
end

--- Takes niter steps against the sign of the gradient, each parameter's growing while that sign stays the same.
--- config: stepsize, etaplus, etaminus, stepsizemin, stepsizemax, niter.
function optim.rprop(objective, x, config, state)
   config, state = tables(config, state)
   -- Where config serves as state, one field is the first size and then the tensor of them all.
   if not torch.isTensor(state.stepsize) then state.stepsize = x.new(x:size()):fill(config.stepsize or 0.1) end
   local sizes, previous, losses = state.stepsize, kept(state, 'delta', x), {}
   for i = 1, config.niter or 1 do
      local loss, gradient = evaluate(objective, x, {})
      local agreement = torch.cmul(previous, gradient)
      local steady, flipped = agreement:gt(0), agreement:lt(0)
      agreement:fill(1):maskedFill(steady, config.etaplus or 1.2):maskedFill(flipped, config.etaminus or 0.5)
      sizes:cmul(agreement):clamp(config.stepsizemin or 1e-6, config.stepsizemax or 50)
      -- A parameter that overshot rests for a step.
      x:addcmul(-1, torch.sign(previous:copy(gradient):maskedFill(flipped, 0)), sizes)
      losses[i] = loss
   end
   return x, losses
end
