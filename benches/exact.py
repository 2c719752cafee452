"""Expected values of `repair` and `duel`, worked out from the rules without sampling."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np
from peers import Numbers, duel_numbers

Point = Mapping[str, float]

OPTIMUM_HOURS = {
    "hull": 25,
    "engines": 10,
    "sensors": 6,
    "comms": 6,
    "shields": 10,
    "missiles": 8,
    "lasers": 8,
}
SYSTEMS = list(OPTIMUM_HOURS)
COUNTS = np.arange(101)
WAYS = np.array([[math.comb(n, k) for k in range(101)] for n in range(101)], dtype=np.float64)
CELLS_PER_POINT = 20
LARGEST_HULL = 300
ROUNDS = 40


def repair_numbers(point: Point) -> list[float]:
    """Damage, stock, chance and hours for a point of damage. `system` is a place in SYSTEMS."""
    steps = min(point.get("engineer_skill", 120) // 50, 5)
    drop = point.get("repair.mineral_chance_drop", 0.01)
    chance = max(point.get("repair.mineral_chance", 0.07) - drop * steps, 0)
    system = SYSTEMS[int(point.get("system", 1))]
    optimum = point.get(f"repair.optimum_hours.{system}", OPTIMUM_HOURS[system])
    pace = optimum / 100 * (6 - steps)
    return [point.get("damage", 60), point.get("mineral_stock", 10), chance, pace]


@cache
def affordable(stock: int) -> Numbers:
    """The chance that the hold meets k needs in a row, for each k."""
    taken, fits = np.ones(1), []
    for _ in COUNTS:
        fits.append(taken[: stock + 1].sum())
        taken = np.convolve(taken, [0.0] + [0.1] * 10)
    # Needs split multinomially over five minerals, so exponential generating functions multiply.
    factorials = np.array([float(math.factorial(k)) for k in COUNTS])
    one = np.array(fits) * 0.2**COUNTS / factorials
    five = np.ones(1)
    for _ in range(5):
        five = np.convolve(five, one)[: len(COUNTS)]
    return np.asarray(five * factorials)


@cache
def reaches(stock: int, chance: float) -> Numbers:
    """The chance of repairing at least n points, for each n."""
    spared = ((1 - chance) ** COUNTS)[np.maximum(COUNTS[:, None] - COUNTS, 0)]
    return np.asarray((WAYS * spared) @ (chance**COUNTS * affordable(stock)))


def repair(point: Point) -> dict[str, float]:
    damage, stock, chance, pace = repair_numbers(point)
    reached = reaches(int(stock), chance)[: int(damage) + 1]
    points = float(reached[1:].sum())
    return {"completed": float(reached[-1]), "hours": points * pace, "percent_repaired": points}


@cache
def volleys(base: float, flat: float) -> tuple[Numbers, Numbers]:
    """The damage of a plain and of a critical volley, on a grid."""
    middles = (np.arange(700) + 0.5) / 700

    def spread(factors: Numbers) -> Numbers:
        damage = np.outer(np.maximum(base * factors + flat, 0), 0.8 + 0.4 * middles)
        shares, cells = np.modf(damage.ravel() * CELLS_PER_POINT)
        below, size = cells.astype(np.int64), LARGEST_HULL * CELLS_PER_POINT + 1
        counts = np.bincount(below, 1 - shares, size) + np.bincount(below + 1, shares, size)
        return np.asarray(counts / damage.size)

    return spread(np.ones(1)), spread(1.5 + middles / 2)


@cache
def survival(base: float, flat: float, critical: float) -> Numbers:
    """The chance of outlasting each round from 0 (rows), for each hull (columns)."""
    plain, strong = volleys(base, flat)
    critical = min(max(critical, 0), 1)
    size = 1 << (2 * len(plain)).bit_length()
    volley = np.fft.rfft((1 - critical) * plain + critical * strong, size)
    taken, alive = np.ones(1), [np.ones(LARGEST_HULL + 1)]
    for _ in range(ROUNDS):
        taken = np.fft.irfft(np.fft.rfft(taken, size) * volley)[: len(plain)]
        # Half of the cell that a hull ends in lies below it.
        alive.append((np.cumsum(taken) - taken / 2)[::CELLS_PER_POINT])
    return np.array(alive)


def duel(point: Point) -> dict[str, float]:
    numbers = duel_numbers({name: int(value) for name, value in point.items()})
    b_alive = survival(*numbers[0:3])[:, int(numbers[7])]
    a_alive = survival(*numbers[4:7])[:, int(numbers[3])]
    return {"a_wins": float(-np.diff(b_alive) @ a_alive[1:])}


MEANS = {"repair": repair, "duel": duel}
