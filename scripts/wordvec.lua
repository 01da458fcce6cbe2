-- Builds word vectors from a text, and prints the nearest neighbours of a few words.
--
--    wick scripts/wordvec.lua TEXT [WORD...]
--
-- A word's vector is its row of positive pointwise mutual information with the words around it, projected on that
-- matrix's leading directions. This is plain Torch7 Lua, and Torch7 prints the same.
require 'torch'
local tds = require 'tds'

local VOCABULARY, WINDOW, DIMENSIONS, ITERATIONS, NEIGHBOURS = 1000, 3, 64, 4, 5

-- Calls visit with each sentence of the text, as a list of lower-case words.
local function eachSentence(text, visit)
   for sentence in text:lower():gmatch('[^.;:?!]+') do
      local words = {}
      for word in sentence:gmatch('[a-z\128-\255]+') do words[#words + 1] = word end
      visit(words)
   end
end

-- Returns the commonest words, commonest first, and the place of each in that list.
local function chooseVocabulary(text)
   local counts = tds.Hash()
   eachSentence(text, function(words)
      for _, word in ipairs(words) do counts[word] = (counts[word] or 0) + 1 end
   end)
   local ranked = {}
   for word in pairs(counts) do ranked[#ranked + 1] = word end
   table.sort(ranked, function(a, b)
      if counts[a] ~= counts[b] then return counts[a] > counts[b] end
      return a < b
   end)
   local words, ids = tds.Vec(), tds.Hash()
   for id = 1, math.min(#ranked, VOCABULARY) do
      words:insert(ranked[id])
      ids[ranked[id]] = id
   end
   return words, ids, #counts
end

-- Returns each sentence that has two known words or more, as an IntTensor of their ids.
local function encode(text, ids)
   local sentences = tds.Vec()
   eachSentence(text, function(words)
      local known = {}
      for _, word in ipairs(words) do known[#known + 1] = ids[word] end
      if #known > 1 then sentences:insert(torch.IntTensor(known)) end
   end)
   return sentences
end

-- Counts how often two words stand near each other, weighing a pair less the further apart it is.
local function cooccurrences(sentences, size)
   local counts = torch.zeros(size * size)
   for _, sentence in ipairs(sentences) do
      local ids = sentence:long()
      for distance = 1, math.min(WINDOW, ids:size(1) - 1) do
         local n = ids:size(1) - distance
         local cells = (ids:narrow(1, 1, n) - 1):mul(size):add(ids:narrow(1, 1 + distance, n))
         counts:indexAdd(1, cells, torch.Tensor(n):fill(1 / distance))
      end
   end
   counts = counts:view(size, size)
   return counts + counts:t()
end

local function positiveMutualInformation(counts)
   local totals = counts:sum(2):add(1e-9)
   local expected = torch.mm(totals, totals:t()):div(counts:sum())
   return torch.cdiv(counts, expected):cmax(1):log()
end

local function normalizeRows(matrix)
   return matrix:cdiv(matrix:norm(2, 2):add(1e-9):expandAs(matrix))
end

-- Gram-Schmidt, in place.
local function orthonormalizeRows(basis)
   for i = 1, basis:size(1) do
      local row = basis:narrow(1, i, 1)
      if i > 1 then
         local earlier = basis:narrow(1, 1, i - 1)
         row:addmm(-1, torch.mm(row, earlier:t()), earlier)
      end
      normalizeRows(row)
   end
   return basis
end

-- Returns unit rows in fewer dimensions, which subspace iteration finds from a random start.
local function embed(matrix)
   torch.manualSeed(1)
   local basis = torch.randn(math.min(DIMENSIONS, matrix:size(1)), matrix:size(1))
   for _ = 1, ITERATIONS do basis = orthonormalizeRows(torch.mm(basis, matrix)) end
   return normalizeRows(torch.mm(matrix, basis:t())):float()
end

local function throughAFile(object)
   local path = os.tmpname()
   torch.save(path, object)
   local loaded = torch.load(path)
   os.remove(path)
   return loaded
end

local function neighbours(model, word)
   local id = model.ids[word]
   if not id then return 'is not among the commonest words' end
   local similarity = torch.mv(model.vectors, model.vectors[id])
   similarity[id] = -math.huge
   local scores, nearest = similarity:topk(math.min(NEIGHBOURS, #model.words - 1), 1, true, true)
   local parts = {}
   for i = 1, nearest:size(1) do parts[i] = ('%s %.2f'):format(model.words[nearest[i]], scores[i]) end
   return table.concat(parts, ', ')
end

local function fail(message)
   io.stderr:write(message, '\n')
   os.exit(1)
end

local function main(path, ...)
   local file, problem = io.open(path or fail('usage: wordvec.lua TEXT [WORD...]'), 'rb')
   local text = (file or fail(problem)):read('*a') or fail(path .. ': cannot be read')
   file:close()
   text = text:gsub('^\239\187\191', '')

   local words, ids, distinct = chooseVocabulary(text)
   local sentences = encode(text, ids)
   if #words < 2 or #sentences == 0 then fail(path .. ': no sentence has two different words') end
   local vectors = embed(positiveMutualInformation(cooccurrences(sentences, #words)))
   local model = throughAFile{words = words, ids = ids, vectors = vectors}

   print(('%d sentences, %d different words, %dx%d vectors'):format(
      #sentences, distinct, model.vectors:size(1), model.vectors:size(2)))
   for _, word in ipairs(... and {...} or {'red', 'glass', 'water', 'three', 'reflected'}) do
      print(('%-10s %s'):format(word, neighbours(model, word:lower())))
   end
end

main(...)
