-- The client of the display server, which draws in a browser. wick opens no sockets, so nothing is drawn, as when no
-- server is running. Training scripts call it by default, and some even when told not to.
local display = {url = 'http://localhost:8000/events'}
local panes = 0

for _, kind in ipairs{'image', 'images', 'plot', 'text', 'audio'} do
   display[kind] = function(_, options)
      if panes == 0 then io.stderr:write('wick: display sends nothing to its server; image.save writes pictures\n') end
      panes = panes + 1
      return options and options.win or 'pane_' .. panes
   end
end

function display.configure() end

return display
