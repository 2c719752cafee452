-- The functions of Luau's library that a script gets in another form.

local host = ...
local fail = host.fail
local own = { math = table.clone(math), table = table.clone(table), vector = table.clone(vector) }
host.library = own

-- Luau's own round differently on a CPU that can multiply and add in one step.
local function lerp(from, to, share)
	return if share == 1 then to else from + (to - from) * share
end
own.math.lerp, own.vector.lerp = lerp, lerp

function own.table.foreach()
	fail("a script has no table.foreach. Use a `for` loop.")
end
for _, name in { "random", "randomseed" } do
	own.math[name] = function()
		fail("a script has no math.%s. Use the dice that `play` is given, such as dice.random().", name)
	end
end

-- A run can be stopped in Luau code and in the matching of a pattern, but not elsewhere in the
-- library. So a call that may take long there goes by one of those two ways.
local find, gsub, split, sort, move = string.find, string.gsub, string.split, table.sort, table.move

local function is_long_search(text, part)
	return type(text) == "string" and type(part) == "string" and #text * #part > 1e7
end

-- Between two chances to stop, the matcher may hold each letter of the text against a whole [set].
local function expect_short_sets(text, pattern)
	if is_long_search(text, pattern) and #text * #pattern > 1e9 and find(pattern, "[", 1, true) then
		fail("this pattern is too long for so long a text.")
	end
end
for _, name in { "match", "gmatch", "gsub" } do
	local native = string[name]
	string[name] = function(text, pattern, ...)
		expect_short_sets(text, pattern)
		return native(text, pattern, ...)
	end
end

-- The capture makes it a pattern even if it has no special sign.
local function as_pattern(part)
	return gsub(part, "%p", "%%%0") .. "()"
end

function string.find(text, part, start, is_plain)
	if not is_long_search(text, part) or (not is_plain and find(part, "[%^$*+?.(%[%%-]")) then
		expect_short_sets(text, part)
		return find(text, part, start, is_plain)
	end
	local first, last = find(text, as_pattern(part), start)
	return first, last
end

function string.split(text, separator)
	if not is_long_search(text, separator) then
		return split(text, separator)
	end
	local parts, start, pattern = {}, 1, as_pattern(separator)
	repeat
		local first, last = find(text, pattern, start)
		table.insert(parts, string.sub(text, start, if first then first - 1 else -1))
		start = last and last + 1
	until not start
	return parts
end

local function is_less(item, other)
	return item < other
end

function own.table.sort(list, precedes)
	-- Two texts may take long to compare.
	local is_long = type(list) == "table" and rawlen(list) > (if type(list[1]) == "number" then 1e5 else 16)
	sort(list, if precedes == nil and is_long then is_less else precedes)
end

function own.table.move(list, first, last, to, other)
	if (tonumber(last) or 0) - (tonumber(first) or 0) > 2 ^ 24 then
		fail("table.move was given more items than a script's memory can hold.")
	end
	return move(list, first, last, to, other)
end
