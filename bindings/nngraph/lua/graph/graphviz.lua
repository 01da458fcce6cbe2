-- Drawings, which Graphviz's dot command makes.
local graphviz = {}

local function write(path, text)
   local file = assert(io.open(path, 'w'))
   assert(file:write(text))
   assert(file:close())
end

local function quoted(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end

-- Returns what dot makes of a graph's text in a format, or nil if it made nothing.
function graphviz.render(text, algorithm, format)
   local source = os.tmpname()
   write(source, text)
   local pipe = io.popen(('command -v dot > /dev/null && dot %s %s < %s'):format(
      quoted('-K' .. algorithm), quoted('-T' .. format), quoted(source)))
   local drawing = pipe and pipe:read('*a')
   if pipe then pipe:close() end
   os.remove(source)
   return drawing ~= '' and drawing or nil
end

-- Writes a drawing in the format that a path's extension names, and tells whether it could.
function graphviz.draw(text, algorithm, path)
   local drawing = graphviz.render(text, algorithm, path:match('%.(%w+)$') or 'svg')
   if drawing then write(path, drawing) end
   return drawing ~= nil
end

-- Writes stem.dot and stem.svg. A run does not stop for want of a picture.
function graphviz.save(text, stem)
   local named = stem ~= nil
   stem = stem or os.tmpname()
   write(stem .. '.dot', text)
   if not graphviz.draw(text, 'dot', stem .. '.svg') then
      io.stderr:write(('graph: wrote %s.dot; drawing it needs the dot command of Graphviz\n'):format(stem))
   elseif not named then
      io.stderr:write(('graph: wrote %s.svg\n'):format(stem))
   end
end

return graphviz
