local check = require 'check'

check.case("date is C's strftime", function()
   local moment = 1234567890
   check.equal(os.date('!%c', moment), 'Fri Feb 13 23:31:30 2009')
   check.equal(os.date('!%x %X %j %D %e %u %U %W %I%p %%', moment), '02/13/09 23:31:30 044 02/13/09 13 5 06 06 11PM %')
   check.equal(os.date('!*t', moment),
      {year = 2009, month = 2, day = 13, hour = 23, min = 31, sec = 30, wday = 6, yday = 44, isdst = false})
end)

check.case('time undoes date, and carries fields over', function()
   check.equal(os.time(os.date('*t', 1234567890)), 1234567890)
   check.equal(os.time{year = 2000, month = 14, day = 1}, os.time{year = 2001, month = 2, day = 1, hour = 12})
   check.raises(function() os.time{year = 2000} end, 'missing in date table')
end)

check.case('execute tells how the command ended', function()
   check.equal({os.execute('true')}, {true, 'exit', 0})
   check.equal({os.execute('exit 7')}, {nil, 'exit', 7})
   check.equal({os.execute('kill -9 $$')}, {nil, 'signal', 9})
end)

check.case('files are made, renamed and removed', function()
   local name = os.tmpname()
   check.equal({os.rename(name, name .. '.new'), os.remove(name .. '.new')}, {true, true})
   check.equal({os.remove(name)}, {nil, name .. ': No such file or directory', 2})
   check.equal(os.getenv('WICK_NOT_SET'), nil)
end)
