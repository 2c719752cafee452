"""Small games in Luau whose means are known in closed form. Each has one metric, `y`."""

import math
from dataclasses import dataclass

NORMAL = "math.sqrt(-2 * math.log(1 - dice.random())) * math.cos(2 * math.pi * dice.random())"


@dataclass(frozen=True)
class Game:
    name: str
    # The body of `play`. It sets `y`, and may set `unfinished`.
    rules: str
    mean: float
    is_well_behaved: bool = False
    fields: str = ""

    def script(self) -> str:
        """With a constant that is added to `y`, for `tune` to move."""
        return f"""
constant("game.bonus", {{ default = 0, min = -1e6, max = 1e6 }})
metric("y", {{ {self.fields} }})
metric("unfinished", {{ type = "flag" }})
function play(p, dice)
    local y, unfinished = 0, false
    {self.rules}
    return {{ y = y and y + p.game.bonus, unfinished = unfinished }}
end
"""


def jackpot(chance: float) -> Game:
    rules = f"""y = if dice.chance(0.3) then 3 else 0
    if dice.chance({chance}) then y += {0.2 / chance} end"""
    return Game(f"Jackpot of {chance:.0e}".replace("e-0", "e-"), rules, 1.1)


def lognormal(sigma: float) -> Game:
    rules = f"y = math.exp({sigma} * {NORMAL})"
    return Game(f"Lognormal, σ = {sigma}", rules, math.exp(sigma**2 / 2), sigma <= 1)


def capped(name: str, unfinished_value: str) -> Game:
    rules = f"""repeat y += 1 until dice.chance(0.1) or y > 30
    if y > 30 then y, unfinished = {unfinished_value}, true end"""
    return Game(name, rules, 10, fields='nullable = true, better = "lower"')


GAMES = [
    Game("Three dice", 'y = dice.roll("3d6")', 10.5, True),
    Game("Waiting for a hit", "repeat y += 1 until dice.chance(0.2)", 5, True),
    Game(
        "Dice and a cosmetic drop of 1e-9",
        'if dice.chance(1e-9) then dice.whole(1, 9) end y = dice.roll("3d6")',
        10.5,
        True,
    ),
    lognormal(1),
    lognormal(2),
    lognormal(3),
    *map(jackpot, [1e-3, 1e-4, 1e-6, 1e-9]),
    Game("Rare loss", "y = dice.uniform(9, 11) - (if dice.chance(2e-5) then 1e6 else 0)", -10),
    Game(
        "Rare option",
        """local prizes = { nothing = 0, small = 2, large = 5e4, huge = 3e6 }
    y = prizes[dice.weighted({ nothing = 599989, small = 4e5, large = 10, huge = 1 })]""",
        0.8 + 0.5 + 3,
    ),
    Game("Rolled 20 times", "for _ = 1, 20 do if dice.chance(1e-7) then y += 1e6 end end", 2),
    Game(
        "Rare find that pays for the rest of the run",
        """local wage = 1
    for _ = 1, 10 do
        if dice.chance(1e-6) then wage = 1e5 end
        y += wage * dice.whole(0, 2)
    end""",
        sum(1e5 - (1e5 - 1) * (1 - 1e-6) ** day for day in range(1, 11)),
    ),
    Game(
        "Jackpot in a bonus round",
        """y = dice.whole(0, 2)
    if dice.chance(1e-4) then
        for _ = 1, 10 do if dice.chance(1e-4) then y += 1e7 end end
    end""",
        2,
    ),
    Game(
        "Three sevens on three reels",
        """local reel = { blank = 80, bar = 15, bell = 4, seven = 1 }
    local a, b, c = dice.weighted(reel), dice.weighted(reel), dice.weighted(reel)
    if a == b and b == c then y = ({ blank = 0, bar = 100, bell = 2000, seven = 5e5 })[a] end""",
        0.15**3 * 100 + 0.04**3 * 2000 + 0.01**3 * 5e5,
    ),
    Game(
        "Ten upgrades in a row at 20%",
        "y = 1e8 for _ = 1, 10 do if not dice.chance(0.2) then y = 0 break end end",
        0.2**10 * 1e8,
    ),
    Game("Jackpot of 5e-4, as a plain number", "y = if dice.random() < 5e-4 then 2000 else 0", 1),
    Game("St Petersburg, 20 tosses", "y = 2 while y < 2^20 and dice.chance(0.5) do y *= 2 end", 21),
    Game(
        "Double or nothing",
        """y = 1
    for _ = 1, 20 do
        if y == 0 or dice.chance(0.2) then break end
        y *= if dice.chance(0.5) then 2 else 0
    end""",
        1,
    ),
    Game(
        "Null in 99.5% of runs",
        "y = if dice.chance(0.005) then -math.log(1 - dice.random()) else nil",
        1,
        fields="nullable = true",
    ),
    Game(
        "Mostly null, with a jackpot",
        """y = if dice.chance(0.01) then dice.uniform(0, 2) else nil
    if dice.chance(1e-6) then y = 1e4 end""",
        (0.01 * (1 - 1e-6) + 1e-2) / (0.01 * (1 - 1e-6) + 1e-6),
        fields="nullable = true",
    ),
    capped("Censored at 30 turns", "30"),
    capped("Censored, and then null", "nil"),
]
