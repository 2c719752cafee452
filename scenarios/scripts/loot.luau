about("A player opens chests. A pity timer promises a legendary item after a dry spell.")

input("chests", { default = 100, min = 1, max = 10000, usual = { 10, 300 }, whole = true, unit = "chests", help = "How many the player opens." })

constant("loot.legendary_chance", { default = 0.01, min = 0, max = 1, usual = { 0, 0.05 }, unit = "chance", help = "Chance of a legendary item in a chest." })
constant("loot.pity", { default = 60, min = 1, max = 10000, usual = { 10, 150 }, whole = true, unit = "chests", help = "So many chests in a row hold at least one legendary item." })
constant("loot.rare_weight", { default = 15, min = 0, max = 100, unit = "weight", help = "How often another item is rare, against 85 for a common one." })

metric("legendaries", { type = "count", unit = "items", better = "higher", help = "Legendary items found." })
metric("first_legendary", { type = "count", unit = "chests", better = "lower", nullable = true, help = "The chest with the first. Null without one." })
metric("pitied", { type = "flag", help = "The pity timer had to step in." })
metric("gold", { unit = "gold", better = "higher", help = "What the other items sell for." })

local PRICE = { common = "1d6", rare = "3d6+10" }

function play(p, dice, log)
	-- With a stream each, a change to the legendary items leaves the other items as they were.
	local legends, items, prices = dice.stream("legendary"), dice.stream("item"), dice.stream("price")
	local weights = { common = 85, rare = p.loot.rare_weight }
	local found, first, pitied, gold, dry = 0, nil, false, 0, 0
	for chest = 1, p.chests do
		dry += 1
		local is_lucky = legends.chance(p.loot.legendary_chance)
		local price = prices.roll(PRICE[items.weighted(weights)])
		if is_lucky or dry >= p.loot.pity then
			log("Chest %d holds a legendary item%s.", chest, if is_lucky then "" else ", out of pity")
			found, first, pitied, dry = found + 1, first or chest, pitied or not is_lucky, 0
		else
			gold += price
		end
	end
	log("The other items sell for %d gold.", gold)
	return { legendaries = found, first_legendary = first, pitied = pitied, gold = gold }
end
