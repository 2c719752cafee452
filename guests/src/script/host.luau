-- What a script runs in: its globals, its dice, and the walls between one run and the next.

local host = ...
local BLOCK_BYTES, MOST_STREAMS, MOST_DICE = host.block_bytes, 100000, 10000

local function fail(message, ...)
	error(string.format(message, ...), 0)
end

local function expect_number(value, what)
	if type(value) ~= "number" or value ~= value then
		local hint = if type(value) == "table" then " Call dice with a dot, as in dice.chance(0.5)." else ""
		fail("%s must be a number, not %s.%s", what, if value ~= value then "NaN" else typeof(value), hint)
	end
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

-- Each sampler takes the same draws whatever its arguments, which keeps two settings paired.
local streams, stream_count, rewinds = {}, 0, {}

local function read_notation(notation)
	local terms, text = {}, string.lower(string.gsub(tostring(notation), "%s*([+-])%s*", "%1") :: string)
	-- A modifier that is joined on may be negative.
	text = string.gsub(text, "([+-])%-", { ["+"] = "-", ["-"] = "+" })
	local rest = string.gsub(if string.find(text, "^[+-]") then text else "+" .. text, "([+-])(%d*)(d?)(%d*)", function(sign, count, die, sides)
		local term = { sign = if sign == "-" then -1 else 1, count = tonumber(count), sides = tonumber(sides) }
		local is_sound = if die == "" then term.count ~= nil else (term.sides or 0) >= 1 and (term.count or 1) <= MOST_DICE
		table.insert(terms, term)
		return if is_sound then "" else "?"
	end)
	if rest ~= "" then
		fail("`%s` is not dice notation. Write it as in 3d6+1 or d20-d4, with up to %d dice.", tostring(notation), MOST_DICE)
	end
	return terms
end

local function stream(name)
	if streams[name] then
		return streams[name]
	end
	stream_count += 1
	if stream_count > MOST_STREAMS then
		fail("a run has at most %d streams.", MOST_STREAMS)
	end
	local draws, fill = host.open_stream(name)
	local at, block, notations = BLOCK_BYTES, 0, {}
	local function rewind()
		at, block = BLOCK_BYTES, 0
	end
	local function refill()
		if block == 0 then
			table.insert(rewinds, rewind)
		end
		fill(block)
		at, block = 0, block + 1
	end
	local function random()
		if at == BLOCK_BYTES then
			refill()
		end
		at += 8
		return buffer.readf64(draws, at - 8)
	end

	local dice = { random = random }
	function dice.chance(chance)
		if type(chance) ~= "number" or chance ~= chance then
			expect_number(chance, "a chance")
		end
		return random() < chance
	end
	function dice.uniform(low, high)
		if type(low) ~= "number" or type(high) ~= "number" then
			expect_number(low, "the low end")
			expect_number(high, "the high end")
		end
		return low + (high - low) * random()
	end
	function dice.whole(low, high)
		expect_number(low, "the low end")
		expect_number(high, "the high end")
		if low % 1 ~= 0 or high % 1 ~= 0 or low > high then
			fail("dice.whole takes two whole numbers, the lower first, not %s and %s.", tostring(low), tostring(high))
		end
		return low + math.floor((high - low + 1) * random())
	end
	function dice.roll(notation)
		if type(notation) ~= "string" then
			fail('dice.roll takes text, as in dice.roll("3d6+1"), not %s.', typeof(notation))
		end
		notations[notation] = notations[notation] or read_notation(notation)
		local total = 0
		for _, term in notations[notation] do
			if term.sides then
				for _ = 1, term.count or 1 do
					total += term.sign * (1 + math.floor(term.sides * random()))
				end
			else
				total += term.sign * term.count
			end
		end
		return total
	end
	function dice.weighted(weights)
		if type(weights) ~= "table" or weights == dice then
			fail("dice.weighted takes a table of weights, as in dice.weighted({ common = 9, rare = 1 }).")
		end
		-- Sorted, so that the order in which a table happens to hold its keys decides nothing.
		local keys, total = {}, 0
		for key in weights do
			table.insert(keys, key)
		end
		table.sort(keys)
		for _, key in keys do
			if type(weights[key]) == "table" then
				fail("a weight must be a number, as in dice.weighted({ common = 9, rare = 1 }), not a table.")
			end
			expect_number(weights[key], "a weight")
			total += if weights[key] >= 0 then weights[key] else math.huge
		end
		if not (total > 0 and total < math.huge) then
			fail("weights must be 0 or more, and one must be above 0.")
		end
		local mark, reached = random() * total, 0
		for _, key in keys do
			reached += weights[key]
			if mark < reached then
				return key
			end
		end
		error("the draw is below 1, so some weight reaches past it")
	end
	function dice.stream(branch, index)
		if type(branch) ~= "string" or (index ~= nil and type(index) ~= "number" and type(index) ~= "string") then
			fail('dice.stream takes a name, and optionally a number, as in dice.stream("enemy", 3).')
		end
		return stream(if index == nil then `{name}/{branch}` else `{name}/{branch}#{index}`)
	end
	streams[name] = table.freeze(strict(dice, "function of the dice"))
	return dice
end

local globals = {}
for name in string.gmatch("assert error getmetatable ipairs next pairs rawequal rawget rawlen rawset select tonumber tostring type typeof unpack bit32 math string table utf8", "%S+") do
	globals[name] = _G[name]
end
globals.math = table.clone(math)
for _, name in { "random", "randomseed" } do
	globals.math[name] = function()
		fail("a script has no math.%s. Use the dice that `play` is given, such as dice.random().", name)
	end
end
for _, library in { bit32, globals.math, string, table, utf8, getmetatable("") } do
	host.freeze(library)
end
function globals.print()
	fail("a script cannot print. Use the `log` that `play` is given, and see it with `replay`.")
end
function globals.setmetatable(object, meta)
	if type(meta) == "table" and rawget(meta, "__mode") ~= nil then
		fail("a script has no weak tables, since they depend on when garbage is collected.")
	end
	return setmetatable(object, meta)
end
local is_loaded = false
for _, kind in { "about", "input", "constant", "metric" } do
	globals[kind] = function(name, fields)
		if is_loaded then
			fail("`%s` belongs at the top of the file, outside `play`.", kind)
		end
		host.declare(kind, name, fields)
	end
end
strict(globals, "variable")

-- Freezes every table that the script has kept, and notes the locals that its functions share.
local seen, shared = {}, {}
for _, own in globals do
	if type(own) == "function" then
		seen[own] = true
	end
end
local function seal(root)
	local waiting = { root }
	while #waiting > 0 do
		local value = table.remove(waiting)
		if seen[value] then
			continue
		end
		seen[value] = true
		local function reach(inner)
			if type(inner) == "table" or type(inner) == "function" then
				table.insert(waiting, inner)
			end
		end
		if type(value) == "table" then
			reach(host.freeze(value))
			for key, inner in next, value do
				if type(key) == "table" or type(key) == "function" then
					fail("a table outside `play` has a %s as a key, so its order would differ from run to run. Use names or numbers.", type(key))
				end
				reach(inner)
			end
		elseif debug.info(value, "s") ~= "starbalance" then
			for index = 1, math.huge do
				local exists, inner = host.get_upvalue(value, index)
				if not exists then
					break
				end
				table.insert(shared, { value, index, inner })
				reach(inner)
			end
		end
	end
end

local play, dice
local set_upvalue = host.set_upvalue
local function silent() end
local function log(text, ...)
	local words = table.pack(text, ...)
	if words.n > 1 and string.find(tostring(text), "%", 1, true) then
		return host.record(string.format(text, ...))
	end
	for index = 1, words.n do
		words[index] = tostring(words[index])
	end
	return host.record(table.concat(words, " "))
end

return {
	globals = globals,
	-- Returns the line of `play`.
	seal = function()
		is_loaded, play = true, rawget(globals, "play")
		if type(play) ~= "function" then
			fail("the script has no `function play(p, dice, log)`. It must not be `local`.")
		end
		seal(globals)
		return debug.info(play, "l")
	end,
	-- From dotted names to tables inside one another.
	parameters = function(setting)
		local root, all = strict({}, "parameter"), {}
		for name, value in setting do
			local parts, node = string.split(name, "."), root
			for depth = 1, #parts - 1 do
				if rawget(node, parts[depth]) == nil then
					node[parts[depth]] = strict({}, `parameter in {table.concat(parts, ".", 1, depth)} called`)
					table.insert(all, node[parts[depth]])
				end
				node = node[parts[depth]]
			end
			node[parts[#parts]] = value
		end
		for _, node in all do
			table.freeze(node)
		end
		return table.freeze(root)
	end,
	run = function(p, is_told)
		for _, local_of in shared do
			set_upvalue(local_of[1], local_of[2], local_of[3])
		end
		for _, rewind in rewinds do
			rewind()
		end
		table.clear(rewinds)
		if dice == nil or stream_count > 1000 then
			streams, stream_count = {}, 0
			dice = stream("")
		end
		return (play(p, dice, if is_told then log else silent))
	end,
}
