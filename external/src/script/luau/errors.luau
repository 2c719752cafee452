-- How the other files refuse what a script does.

local host = ...

local function fail(message, ...)
	error(string.format(message, ...), 0)
end

-- Reading a name that a table lacks is an error, not nil.
local function strict(known, what)
	return setmetatable(known, table.freeze({
		__index = function(_, name)
			local names = {}
			for own in next, known do
				table.insert(names, own)
			end
			table.sort(names)
			fail("there is no %s `%s`.%s", what, tostring(name), host.guess(tostring(name), names))
		end,
	}))
end

host.fail, host.strict = fail, strict
