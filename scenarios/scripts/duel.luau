-- The built-in `duel`, as a script. docs/own-game.md goes through it.

about("Two ships trade volleys until one is destroyed.")

for _, ship in { "a", "b" } do
	local whose = `of ship {string.upper(ship)}.`
	for _, stat in { { "firepower", 20 }, { "shields", 15 }, { "engineering", 15 }, { "luck", 10 } } do
		local name, default = stat[1], stat[2]
		input(`{ship}_{name}`, { default = default, min = 0, max = 1e6, usual = { 0, 50 }, whole = true, unit = "points", help = `The {name} {whose}` })
	end
	input(`{ship}_hull`, { default = 200, min = 1, max = 1e9, usual = { 100, 400 }, whole = true, unit = "hull points", help = `The hull {whose}` })
end

constant("duel.base_damage", { default = 15, min = 0, max = 100, unit = "hull points", help = "Damage of a volley before any adjustment." })
constant("duel.edge_damage", { default = 0.6, min = 0, max = 3, unit = "hull points", help = "Flat damage for each point of a positive edge." })
constant("duel.critical_chance", { default = 0.05, min = 0, max = 1, unit = "chance", help = "Chance of a critical strike between ships of equal luck." })
constant("duel.scatter.low", { default = 0.8, min = 0, max = 1, unit = "times", help = "The lowest random factor on a volley." })
constant("duel.scatter.high", { default = 1.2, min = 1, max = 2, unit = "times", help = "The highest random factor on a volley." })
constant("duel.max_rounds", { default = 200, min = 1, max = 1000, whole = true, unit = "rounds", help = "Rounds after which a fight counts as unfinished." })

metric("a_wins", { type = "flag", better = "higher", help = "Ship A survives and B does not." })
metric("b_wins", { type = "flag", better = "lower", help = "Ship B survives and A does not." })
metric("draw", { type = "flag", help = "Both ships are destroyed in the same round." })
metric("unfinished", { type = "flag", help = "Both ships outlast the last round." })
metric("rounds", { type = "count", unit = "rounds", help = "Length of the fight." })

-- All of one ship's fire that no roll changes. The arguments are its leads over its target.
local function attack(rules, edge, engineering, luck)
	local logarithm = math.sign(edge + 10) * math.log10(math.max(math.abs(edge + 10), 1))
	local base = rules.base_damage * (1 + logarithm) + math.clamp(engineering / 2, -5, 5)
	return base, math.max(rules.edge_damage * edge, 0), rules.critical_chance + 0.005 * luck
end

local function volley(dice, scatter, base, flat, critical_chance)
	-- Rolling the size even without a critical strike keeps two settings on the same dice.
	local is_critical, size = dice.chance(critical_chance), dice.uniform(0.5, 1)
	local damage = base * (if is_critical then 1 + size else 1) + flat
	return math.max(damage, 0) * dice.uniform(scatter.low, scatter.high)
end

function play(p, dice, log)
	local rules = p.duel
	local a_base, a_flat, a_critical = attack(rules, p.a_firepower - p.b_shields, p.a_engineering - p.b_engineering, p.a_luck - p.b_luck)
	local b_base, b_flat, b_critical = attack(rules, p.b_firepower - p.a_shields, p.b_engineering - p.a_engineering, p.b_luck - p.a_luck)
	local a_hull, b_hull, rounds = p.a_hull, p.b_hull, 0
	while a_hull > 0 and b_hull > 0 and rounds < rules.max_rounds do
		rounds += 1
		b_hull -= volley(dice, rules.scatter, a_base, a_flat, a_critical)
		a_hull -= volley(dice, rules.scatter, b_base, b_flat, b_critical)
		log("Round %d: A has %.1f hull points left, and B has %.1f.", rounds, a_hull, b_hull)
	end
	return {
		a_wins = a_hull > 0 and b_hull <= 0,
		b_wins = b_hull > 0 and a_hull <= 0,
		draw = a_hull <= 0 and b_hull <= 0,
		unfinished = a_hull > 0 and b_hull > 0,
		rounds = rounds,
	}
end
