-- What nngraph's files share. Some scripts require it, for the functions that have Torch7's names.
local utils = {tableMaxN = table.maxn}

function utils.istorchclass(value) return type(value) == 'table' and torch.typename(value) end

function utils.istable(value) return torch.type(value) == 'table' end

-- Returns the level, as its caller counts, and the frame of the script that called into nngraph.
local function script()
   if not pcall(debug.getinfo, 1, '') then return 1 end -- A function from a file is building the graph.
   local level, frame = 1, debug.getinfo(2, 'Sl')
   while frame and (frame.currentline < 0 or frame.source:find('^=n?n?graph[/.]')) do
      level = level + 1
      frame = debug.getinfo(level + 1, 'Sl')
   end
   return level, frame
end

-- Returns the script's current line, in the form that the labels of nodes have.
function utils.place()
   local _, frame = script()
   return frame and ('[%s]:%d'):format(frame.short_src, frame.currentline) or '[?]:0'
end

-- Raises an error at the script's line.
function utils.fail(format, ...)
   error(format:format(...), (script()))
end

-- Scripts match the wording, which is Torch7's.
function utils.expectingNodeErrorMessage(value, list, index)
   local subject = ('%s[%d] '):format(list, index)
   if value == nil then return subject .. 'is nil (typo / bad index?)' end
   if not torch.isTypeOf(value, 'nn.Module') then
      return subject .. 'should be an nngraph.Node but is of type ' .. torch.type(value)
   end
   return subject .. ('is an nn.Module, specifically a %s, but the only valid thing to pass is an instance of '
      .. 'nngraph.Node. Call the module, as in %s(...)(input), to get one'):format(torch.type(value), torch.type(value))
end

-- Checks that a list holds only nodes, and returns it.
function utils.expectNodes(list, name)
   if not utils.istable(list) then utils.fail('%s must be a list of nodes, not %s', name, torch.type(list)) end
   for i = 1, table.maxn(list) do
      if torch.typename(list[i]) ~= 'nngraph.Node' then
         utils.fail('%s', utils.expectingNodeErrorMessage(list[i], name, i))
      end
   end
   return list
end

return utils
