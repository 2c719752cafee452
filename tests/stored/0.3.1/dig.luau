about("A prospector digs five holes.")
constant("dig.luck", { default = 0.4, min = 0, max = 1, unit = "chance" })
metric("gold", { type = "count", better = "higher" })

function play(p, dice)
	local gold = 0
	for _ = 1, 5 do
		local strikes, amount = dice.chance(p.dig.luck), dice.roll("1d6")
		local find = dice.stream("find").weighted({ dust = 99999, gem = 1 })
		gold += (if strikes then amount else 0) + (if find == "gem" then 1000000 else 0)
	end
	return { gold = gold }
end
