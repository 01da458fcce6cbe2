local check = require 'check'
local gnuplot = require 'gnuplot'
local image = require 'image'
local optim = require 'optim'

-- Returns the SVG of what a function draws.
local function drawn(draw)
   gnuplot.svgfigure(check.temp('plot.svg'))
   local ok, problem = pcall(draw)
   gnuplot.close()
   assert(ok, problem)
   return check.contents(check.temp('plot.svg'))
end

local function same(a, b) assert(drawn(a) == drawn(b), 'the plots differ') end

local x, y = torch.Tensor{1, 2, 3}, torch.Tensor{10, 40, 20}

check.case('the forms of a series', function()
   local function plain() gnuplot.plot(x, y) end
   same(plain, function() gnuplot.plot(y:long()) end)
   same(plain, function() gnuplot.plot(torch.cat(x, y, 2), '+-') end)
   same(plain, function() gnuplot.plot{{'', x, y}} end)
   same(plain, function() gnuplot.plot{10, 40, 20} end)
   same(plain, function() gnuplot.plot({torch.Tensor()}, {y:view(3, 1)}) end)
   same(function() gnuplot.bar('a', y) end, function() gnuplot.plot('a', x, y, 'with boxes') end)
   same(function() gnuplot.plot(torch.Tensor{{1, 2, 3, 4}}, 'v') end,
      function() gnuplot.plot(torch.Tensor{{1, 3}}, torch.Tensor{{2, 4}}, 'v') end)
   assert(drawn(plain) ~= drawn(function() gnuplot.plot(x, y, '-') end))
end)

check.case('settings hold before and after the plot', function()
   local svg = drawn(function()
      gnuplot.title('Rain & snow')
      gnuplot.plot({'north', y}, {'south', x})
      gnuplot.xlabel('month')
      gnuplot.ylabel('mm')
      gnuplot.axis{0, 500, '', ''}
   end)
   check.contains(svg, '>Rain &amp; snow<', '>north<', '>south<', '>month<', '>mm<', '>500<', '>40<')
   check.contains(drawn(function() gnuplot.logscale(true); gnuplot.plot{1e-3, 0, 1e3} end), '>0.01<', '>100<')
end)

check.case('a plot keeps the numbers that it was given', function()
   same(function() gnuplot.plot(y) end, function()
      local reused = y:clone()
      gnuplot.plot(reused)
      reused:zero()
   end)
end)

check.case('several figures, each in its format', function()
   local first, second = gnuplot.pngfigure(check.temp('a.png')), gnuplot.pdffigure(check.temp('b.pdf'))
   gnuplot.splot(torch.ger(x, y))
   check.equal({gnuplot.figure(first), second}, {1, 2})
   gnuplot.raw('set terminal png size 320,200')
   gnuplot.imagesc(torch.eye(3), 'color')
   gnuplot.figprint(check.temp('c.EPS'))
   gnuplot.plotflush()
   check.equal(image.getSize(check.temp('a.png')), {3, 200, 320})
   gnuplot.closeall()
   check.contains(check.contents(check.temp('b.pdf')), '%PDF')
   check.contains(check.contents(check.temp('c.EPS')), '%!PS')
   check.contains(drawn(function() gnuplot.scatter3('cloud', x, y, x); gnuplot.zlabel('up') end), '>cloud<', '>up<')
end)

check.case('a histogram', function()
   local h
   drawn(function() h = gnuplot.hist(torch.Tensor{0, 1, 1, 4, 0 / 0, math.huge}, 2) end)
   check.equal(h, {{val = 1, nb = 3}, {val = 3, nb = 1}, raw = {3, 1}, bins = 2, binwidth = 2, max = 1, min = 2})
   check.contains(tostring(h), '3 | \n', '0.3 ||\n', 'from 1 to 3')
end)

check.case('mistakes are named', function()
   check.fails(function() gnuplot.plot() end, 'expecting [string,] tensor')
   check.fails(function() gnuplot.plot(x, torch.ones(4)) end, 'x has 3 rows, and y 4')
   check.fails(function() gnuplot.plot(x, y, 'with yerrorbars') end, 'takes 3 columns')
   check.fails(function() gnuplot.splot(x) end, 'matrix')
   check.fails(function() gnuplot.axis{1, 2} end, 'xmin')
   check.fails(function() gnuplot.pngfigure(check.temp('absent/a.png')) end, 'directory does not exist')
   check.fails(function() gnuplot.figprint('a.gif') end, 'a.gif', '.svg')
end)

check.case('a Logger plots its columns beside its file', function()
   local logger = optim.Logger(check.temp('train.log'))
   logger:setNames{'loss', 'note'}:style{'-'}:display(false)
   logger:add{3, 'warm'}
   logger:plot()
   assert(not io.open(check.temp('train.log.eps')), 'one row is no plot')
   logger:add{1, 'cool'}
   logger:plot('loss')
   check.contains(check.contents(check.temp('train.log.eps')), '%!PS', 'lineto')
   check.fails(function() logger:plot('gain') end, 'no column gain')
end)

check.case('a ConfusionMatrix renders its rates, best class first', function()
   local matrix = optim.ConfusionMatrix{'cat', 'dog'}
   matrix.mat:copy(torch.LongTensor{{2, 6}, {0, 3}})
   local function cells(picture) return picture[1]:unfold(1, 1, 25):unfold(2, 1, 25):narrow(2, 1, 2):squeeze() end
   check.equal(matrix:render():size(), {3, 50, 250})
   check.equal(cells(matrix:render()), {{1, 0}, {0.75, 0.25}})
   check.equal(cells(matrix:render('occurrence')), {{0.25, 0.75}, {0, 1}})
   local label = image.drawText(torch.zeros(3, 25, 30), 'dog', 0, 8, {color = {255, 255, 255}})
   check.equal(image.crop(matrix:render(), 100, 0, 130, 25), label)
   check.fails(function() matrix:render('name') end, 'score | occurrence')
end)
