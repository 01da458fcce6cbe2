-- Evaluates a rockspec with no globals, and tells Go's functions what it set.
local name, text, describe, addDependency, addModule = ...

local spec = {}
local chunk, problem = load(text:gsub('^#![^\n]*', ''), '@' .. name, 't', spec)
if not chunk then error(problem, 0) end
chunk()

local function field(owner, key, wanted)
   local value = owner[key]
   if value == nil then return wanted == 'table' and {} or '' end
   if type(value) ~= wanted then error(('%s: %s must be a %s, not a %s'):format(name, key, wanted, type(value)), 0) end
   return value
end

local build = field(spec, 'build', 'table')
describe(field(spec, 'package', 'string'), field(spec, 'version', 'string'), field(build, 'type', 'string'))

local dependencies = field(spec, 'dependencies', 'table')
for i = 1, #dependencies do addDependency(field(dependencies, i, 'string')) end

for _, part in ipairs{build, field(field(build, 'platforms', 'table'), 'unix', 'table')} do
   for _, modules in ipairs{field(part, 'modules', 'table'), field(field(part, 'install', 'table'), 'lua', 'table')} do
      for module, source in pairs(modules) do
         source = type(source) == 'string' and source or ''
         -- A file that is only listed is the module of its own name.
         addModule(type(module) == 'string' and module or (source:match('[^/]*$'):gsub('%.lua$', '')), source)
      end
   end
end
