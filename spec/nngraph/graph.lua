local check, graph = require 'check', require 'graph'

-- Returns a graph of edges written as pairs of letters, and its nodes by letter.
local function parse(text)
   local g, nodes = graph.Graph(), {}
   for from, to in text:gmatch('(%a)(%a)') do
      nodes[from], nodes[to] = nodes[from] or graph.Node(from), nodes[to] or graph.Node(to)
      g:add(graph.Edge(nodes[from], nodes[to]))
   end
   return g, nodes
end

local function spell(list)
   local text = ''
   for _, node in ipairs(list) do text = text .. node.data end
   return text
end

local function walk(node, method)
   local list = {}
   node[method](node, function(met) list[#list + 1] = met end)
   return spell(list)
end

check.case('walks', function()
   local g, nodes = parse 'ab ac bd cd ec'
   check.equal({walk(nodes.a, 'dfs'), walk(nodes.a, 'bfs'), spell(g:topsort())}, {'dbca', 'abcd', 'abecd'})
   check.equal({spell(g:roots()), spell(g:leaves()), spell(g:reverse():roots())}, {'ae', 'd', 'd'})
   check.equal(spell(g:clone().nodes), 'abcde')
end)

check.case('a cycle is found wherever it lies', function()
   check.equal(parse('ab ac bc'):hasCycle(), false)
   for _, text in ipairs{'ab ba', 'ab bc cb cd', 'ab cd dc'} do
      check.equal(parse(text):hasCycle(), true)
      check.raises(function() parse(text):topsort() end, 'Graph has cycles')
   end
end)

check.case('text in a drawing stays text', function()
   check.equal(graph._dotEscape('say "a"\n\\l'), [["say \"a\"\n\l"]])
   check.equal(graph._dotEscape([[a\"b\]]), [["a\\\"b\\"]])
   local stem = check.temp("it's a $(name)")
   graph.dot(parse 'ab', 'a "title"', stem)
   check.contains(check.contents(stem .. '.dot'), [[label="a \"title\""]], 'n1 -> n2;')
end)
