-- Beck and Teboulle, A Fast Iterative Shrinkage-Thresholding Algorithm for Linear Inverse Problems, with backtracking.
local optim = ...

-- Sets x to the proximal step from y, shortened until the smooth part stays under its quadratic model. Returns the
-- number of tries, the model's value and whether that succeeded.
local function backtrack(smooth, shrink, x, y, params)
   local loss, gradient = smooth(y, 'dx')
   local tries = 0
   while true do
      shrink(x:add(y, -1 / params.L, gradient), params.L)
      local step = x - y
      local linear, quadratic = gradient:dot(step), params.L / 2 * step:dot(step)
      local reached, model = smooth(x), loss + linear + quadratic
      if params.verbose then
         print(('nline=%d L=%g fply=%g Q=%g fy=%g Q2=%g Q3=%g'):format(tries, params.L, reached, model, loss, linear,
            quadratic))
      end
      tries = tries + 1
      if reached <= model or tries > (params.maxline or 20) then return tries, model, reached <= model end
      params.L = params.L * (params.Lstep or 1.5)
   end
end

--- Minimizes f + g from zero, and leaves the result in x too. f(y, 'dx') returns a smooth loss and its gradient, and
--- shrink(y, L) applies the proximal operator of g / L in place. Returns the result, and a record of each iteration.
--- params: L, which it updates, Lstep, maxiter, maxline, errthres, verbose, and doFistaUpdate, or else it is ISTA.
function optim.FistaLS(f, g, shrink, x, params)
   params = params or {}
   params.L = params.L or 0.1
   local y, previous, history, momentum = x:clone():zero(), x:clone():zero(), {}, 1
   for i = 1, params.maxiter or 50 do
      local tries, model, succeeded = backtrack(f, shrink, x, y, params)
      if not succeeded then x:copy(previous) end
      y:copy(x)
      if params.doFistaUpdate then
         local following = (1 + math.sqrt(1 + 4 * momentum ^ 2)) / 2
         y:add((momentum - 1) / following, x - previous)
         momentum = following
      end
      previous:copy(x)
      local record = {nline = tries, L = params.L, Q = model, Fply = f(y), Gply = g(y)}
      local before = i > 1 and history[i - 1].F or math.huge
      history[i], record.F = record, record.Fply + record.Gply
      if params.verbose then
         print(('iter=%d eold=%g enew=%g'):format(i - 1, before, record.F))
         record.xk, record.y = x:clone(), y:clone()
      end
      if math.abs(record.F - before) <= (params.errthres or 1e-4) then break end
   end
   x:copy(y)
   return y, history
end
