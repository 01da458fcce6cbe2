local check = require 'check'
local md5 = require 'md5'

check.case('digests are those of RFC 1321', function()
   check.equal(md5.sumhexa(''), 'd41d8cd98f00b204e9800998ecf8427e')
   check.equal(md5.sumhexa('abc'), '900150983cd24fb0d6963f7d28e17f72')
   check.equal(md5.sumhexa(('a'):rep(1e6)), '7707d6ae4e027c70eea2a935c2296f21')
   check.equal({md5.sum('abc'):byte(1, 2)}, {0x90, 0x01})
end)

check.case('exor mixes strings of one length', function()
   check.equal(md5.exor('ab', '  '), 'AB')
   check.raises(function() md5.exor('a', '') end, 'lengths must be equal')
end)
