-- Try: starbalance run my_game.luau
about("A hero fights a troll.")

input("armor", { default = 2, min = 0, max = 10, whole = true, help = "Taken off each blow of the troll." })
constant("troll.health", { default = 40, min = 1, max = 200, unit = "points", help = "What it takes to fell the troll." })

-- The first metric is the headline.
metric("won", { type = "flag", better = "higher", help = "The hero is left standing." })
metric("turns", { type = "count", unit = "turns", help = "Length of the fight." })

function play(p, dice, log)
	local hero, troll, turns = 30, p.troll.health, 0
	while hero > 0 and troll > 0 do
		turns += 1
		troll -= dice.roll("2d6")
		if troll > 0 then
			hero -= math.max(dice.roll("1d12+1") - p.armor, 0)
		end
		log("Turn %d: the hero has %d left, and the troll %.0f.", turns, hero, troll)
	end
	return { won = hero > 0, turns = turns }
end
