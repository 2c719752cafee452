-- What a script runs in: its globals, and the walls between one run and the next.

local host = ...
local fail, strict, fresh_dice = host.fail, host.strict, host.fresh_dice

local globals = {}
for name in string.gmatch("assert error getmetatable ipairs rawequal rawget rawlen rawset select tonumber type typeof unpack bit32 string utf8", "%S+") do
	globals[name] = _G[name]
end
for name, own in host.loops do
	globals[name] = own
end
for name, own in host.library do
	globals[name] = own
end

local function has_no_text(value)
	local meta = type(value) == "table" and getmetatable(value)
	return (type(value) == "table" or type(value) == "function") and not (meta and rawget(meta, "__tostring"))
end
local function expect_text(value)
	if has_no_text(value) then
		fail("a %s has no text but its address, which differs from run to run. Use a name or a number of yours.", type(value))
	end
end
function globals.tostring(value)
	expect_text(value)
	return tostring(value)
end
-- Text in backticks comes here too.
local format = string.format
function string.format(pattern, ...)
	for index = 1, select("#", ...) do
		expect_text((select(index, ...)))
	end
	return format(pattern, ...)
end

for _, library in { bit32, globals.math, string, globals.table, utf8, globals.vector, getmetatable("") } do
	host.freeze(library)
end
function globals.print()
	fail("a script cannot print. Use the `log` that `play` is given, and see it with `replay`.")
end
function globals.setmetatable(object, meta)
	if type(meta) == "table" and rawget(meta, "__mode") ~= nil then
		fail("a script has no weak tables, since they depend on when garbage is collected.")
	elseif type(meta) == "table" and rawget(meta, "__metatable") ~= nil then
		fail("a script cannot hide a metatable with `__metatable`.")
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
			host.lasting_keys[value] = false
			reach(host.freeze(value))
			for key, inner in next, value do
				reach(key)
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

local play
local set_upvalue = host.set_upvalue
local function silent() end
-- The pattern in `words`, changed where "%d" would cut off the fraction of its value.
local function with_fractions(words)
	local index = 1
	return (string.gsub(words[1], "%%([-+#0]*%d*)%.?%d*([a-zA-Z*%%])", function(width, kind)
		index += if kind == "%" then 0 else 1
		local has_fraction = type(words[index]) == "number" and words[index] % 1 ~= 0
		return has_fraction and (kind == "d" or kind == "i") and `%{width}.10g`
	end))
end
-- Only a replay gets here, and must not fail where the run did not.
local function log(...)
	local words = table.pack(...)
	for index = 1, words.n do
		local word = words[index]
		words[index] = if has_no_text(word) then `(a {type(word)})` elseif type(word) == "number" then word else tostring(word)
	end
	-- In "50% damage" the sign is only text, though string.format would take "% d" for a number.
	local rest, places = string.gsub(string.gsub(tostring(words[1]), "%%%%", ""), "%%[-+#0]*%d*%.?%d*[a-zA-Z*]", "")
	local is_pattern = places > 0 and places == words.n - 1 and not string.find(rest, "%", 1, true)
	-- So it is in "+10%dmg".
	is_pattern = is_pattern and not string.find(words[1], "%d%%%a%a")
	local fits, text = pcall(format, if is_pattern then with_fractions(words) else "", table.unpack(words, 2))
	return host.record(if is_pattern and fits then text else table.concat(words, " "))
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
		return (play(p, fresh_dice(), if is_told then log else silent))
	end,
}
