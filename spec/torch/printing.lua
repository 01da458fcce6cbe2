-- How tensors and storages print.
local check = require 'check'
local T = torch.Tensor

-- Shows line ends as |, which also keeps trailing spaces visible.
local function printed(x) return (tostring(x):gsub('\n', '|')) end

check.case('one notation suits all the elements', function()
   check.equal(printed(T()), '[torch.DoubleTensor with no dimension]|')
   check.equal(printed(torch.IntTensor{1, -20}), '  1|-20|[torch.IntTensor of size 2]|')
   check.equal(printed(T{{0.5, -12.25}}), '  0.5000 -12.2500|[torch.DoubleTensor of size 1x2]|')
   check.equal(printed(T{0.002, 0.0035}), '0.001 *| 2.0000| 3.5000|[torch.DoubleTensor of size 2]|')
   check.equal(printed(T{1e-6, 1}), ' 1.0000e-06| 1.0000e+00|[torch.DoubleTensor of size 2]|')
   check.equal(printed(torch.LongStorage{2, 3}), ' 2| 3|[torch.LongStorage of size 2]|')
end)

check.case('wide matrices wrap, and larger tensors print slice by slice', function()
   check.contains(printed(torch.ones(1, 30)), 'Columns 1 to 26| 1  1', '||Columns 27 to 30| 1  1  1  1|[')
   check.equal(printed(torch.range(1, 4):view(2, 1, 2)),
      '(1,.,.) = |  1  2||(2,.,.) = |  3  4|[torch.DoubleTensor of size 2x1x2]|')
end)
