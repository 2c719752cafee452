-- Going through a table in the order of its keys. Luau's own order depends on addresses, and on
-- when garbage was last collected, and so on the runs before.

local host = ...
local fail = host.fail
local RANKS = { number = 1, string = 2, boolean = 3 }

local function rank(key)
	return RANKS[type(key)]
		or fail("a table with a %s as a key has no fixed order to go through. Use names or numbers as keys, or keep a list or a count beside it.", type(key))
end

local function precedes(key, other)
	if type(key) ~= type(other) then
		return rank(key) < rank(other)
	end
	return if type(key) == "boolean" then other and not key else key < other
end

-- Of each table that outlives a run, and so never changes: false until they are first needed.
local lasting_keys = {}

local function sorted_keys(subject)
	local lasting = lasting_keys[subject]
	if lasting then
		return lasting
	end
	local keys, count, kind, is_mixed = {}, 0, nil, false
	for key in next, subject do
		if type(key) ~= kind then
			is_mixed, kind = rank(key) == RANKS.boolean or count > 0, type(key)
		end
		count += 1
		keys[count] = key
	end
	-- A run can be stopped only in a sort that calls a function.
	table.sort(keys, if is_mixed or count > 1e5 then precedes else nil)
	if lasting == false then
		lasting_keys[subject] = keys
	end
	return keys
end

local function expect_table(subject, user)
	if type(subject) ~= "table" then
		fail("`%s` takes a table, not %s.", user, typeof(subject))
	end
end

local function ordered_next(subject, after)
	expect_table(subject, "next")
	local least
	for key in next, subject do
		if rank(key) and (after == nil or precedes(after, key)) and (least == nil or precedes(key, least)) then
			least = key
		end
	end
	if least == nil then
		return nil
	end
	return least, rawget(subject, least)
end

local function ordered_pairs(subject)
	expect_table(subject, "pairs")
	return ordered_next, subject, nil
end

local function sorted_loop(subject)
	local keys, at, key = sorted_keys(subject), 1, nil
	return function()
		-- The loop may have added to a list, as to a queue.
		local added = type(key) == "number" and key + 1
		if added and added > key and rawget(subject, added) ~= nil and (keys[at] == nil or precedes(added, keys[at])) then
			key = added
			return key, rawget(subject, key)
		end
		while keys[at] ~= nil do
			key, at = keys[at], at + 1
			-- Or it may have removed a key.
			local value = rawget(subject, key)
			if value ~= nil then
				return key, value
			end
		end
		return nil
	end
end

local function is_list(subject)
	local place = 0
	for key in next, subject do
		place += 1
		if key ~= place then
			return false
		end
	end
	return true
end

-- What stands between a loop's `in` and its `do` passes through here.
local function in_order(subject, state, after)
	local is_raw = subject == ordered_next and after == nil
	if is_raw then
		expect_table(state, "next")
		subject = state
	elseif type(subject) ~= "table" then
		return subject, state, after
	end
	local meta = getmetatable(subject)
	local iterate, call = meta and rawget(meta, "__iter"), meta and rawget(meta, "__call")
	if not (iterate or call) then
		return if is_list(subject) then subject else sorted_loop(subject)
	elseif is_raw then
		return sorted_loop(subject)
	elseif not iterate then
		return subject, state, after
	end
	subject, state, after = iterate(subject)
	if type(subject) ~= "function" then
		fail("`__iter` must return a function, as `pairs` does.")
	end
	return in_order(subject, state, after)
end

host.sorted_keys, host.lasting_keys = sorted_keys, lasting_keys
host.loops = { pairs = ordered_pairs, next = ordered_next, [host.in_order] = in_order }
