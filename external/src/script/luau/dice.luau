-- The dice that `play` is given.

local host = ...
local fail, strict, sorted_keys = host.fail, host.strict, host.sorted_keys
local BLOCK_BYTES, MOST_STREAMS, MOST_DICE = host.block_bytes, 100000, 10000

local function expect_number(value, what)
	if type(value) ~= "number" or value ~= value then
		local hint = if type(value) == "table" then " Call dice with a dot, as in dice.chance(0.5)." else ""
		fail("%s must be a number, not %s.%s", what, if value ~= value then "NaN" else typeof(value), hint)
	end
end

-- Each sampler takes the same draws whatever its arguments, which keeps two settings paired.
local streams, stream_count, rewinds = {}, 0, {}

-- The host decides an outcome that is rarer than this, so that it can play it on purpose.
local rare_limit = 0
local rare_chance, rare_option = host.rare_chance, host.rare_option
function host.set_rare_limit(limit)
	rare_limit = limit
end

-- Bonuses may add up to a little over 1, but a chance of 2 or more is likelier a percentage.
local has_noted = false
local function unusual_chance(chance, draw)
	expect_number(chance, "a chance")
	if chance >= 2 and not has_noted then
		has_noted = true
		host.note_certain(chance)
	end
	return if chance > 0 and chance < 1 then rare_chance(chance, draw < chance) else draw < chance
end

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
	local low, high = string.match(text, "^(%d+)%-(%d+)[^d]*$")
	if low and tonumber(low) < tonumber(high) then
		fail("`%s` rolls no dice, and would be a subtraction. For a range, write dice.whole(%s, %s).", notation, low, high)
	elseif rest ~= "" then
		fail("`%s` is not dice notation. Write it as in 3d6+1 or d20-d4, with up to %d dice.", tostring(notation), MOST_DICE)
	end
	return terms
end

-- A script may make up a new notation for each roll, so only so many are kept.
local notations, notation_count = {}, 0
local function learn_notation(notation)
	if notation_count == 1000 then
		notations, notation_count = {}, 0
	end
	notations[notation], notation_count = read_notation(notation), notation_count + 1
	return notations[notation]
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
	local at, block = BLOCK_BYTES, 0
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
		local draw = random()
		if type(chance) == "number" and chance >= rare_limit and 1 - chance >= rare_limit then
			return draw < chance
		end
		return unusual_chance(chance, draw)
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
		local total = 0
		for _, term in notations[notation] or learn_notation(notation) do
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
		local keys, total, least = sorted_keys(weights), 0, math.huge
		for _, key in keys do
			local weight = weights[key]
			if type(weight) == "table" then
				fail("a weight must be a number, as in dice.weighted({ common = 9, rare = 1 }), not a table.")
			end
			expect_number(weight, "a weight")
			total += if weight >= 0 then weight else math.huge
			least = if weight > 0 and weight < least then weight else least
		end
		if not (total > 0 and total < math.huge) then
			fail("weights must be 0 or more, and one must be above 0.")
		end
		local mark, reached = random() * total, 0
		for picked, key in keys do
			reached += weights[key]
			if mark >= reached then
				continue
			elseif least / total >= rare_limit then
				return key
			end
			local listed = table.create(#keys)
			for index, each in keys do
				listed[index] = weights[each]
			end
			return keys[rare_option(listed, picked)]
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

local dice
function host.fresh_dice()
	for _, rewind in rewinds do
		rewind()
	end
	table.clear(rewinds)
	has_noted = false
	if dice == nil or stream_count > 1000 then
		streams, stream_count = {}, 0
		dice = stream("")
	end
	return dice
end
