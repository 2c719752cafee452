"""Three of the models in Numba, as an analyst would write them, to measure our speed against.

A `plain` peer draws from NumPy, keeps every run and summarises the table. A `tuned` one carries
its own xoshiro256++ in registers and keeps only sums, so it does less than starbalance does.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit, prange, uint64
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
State = tuple[Any, Any, Any, Any]
Draw = Callable[[State], tuple[State, float]]
Run = Callable[[State, Numbers], tuple[float, float, float, float]]
Job = Callable[[int, Numbers], Numbers]
Settings = dict[str, int]

WIDTH = 4
CHUNK = 8192


@njit(inline="always")
def mix(word: Any) -> Any:
    word = (word ^ (word >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> uint64(27))) * uint64(0x94D049BB133111EB)
    return word ^ (word >> uint64(31))


@njit(inline="always")
def state_of(seed: int) -> State:
    step = uint64(0x9E3779B97F4A7C15)
    first = uint64(4 * seed + 1) * step
    return mix(first), mix(first + step), mix(first + step + step), mix(first + uint64(3) * step)


@njit(inline="always")
def rotated(word: Any, bits: int) -> Any:
    return (word << uint64(bits)) | (word >> uint64(64 - bits))


@njit(inline="always")
def own_draw(state: State) -> tuple[State, float]:
    a, b, c, d = state
    share = np.int64((rotated(a + d, 23) + a) >> uint64(11)) * 2.0**-53
    return (a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << uint64(17)), rotated(b ^ d, 45)), float(share)


@njit(inline="always")
def library_draw(state: State) -> tuple[State, float]:
    return state, np.random.random()


def duel_numbers(settings: Settings) -> list[float]:
    usual = {"firepower": 20, "shields": 15, "engineering": 15, "luck": 10, "hull": 200}

    def side(us: str, them: str) -> list[float]:
        def lead(ours: str, theirs: str) -> int:
            return settings.get(us + ours, usual[ours]) - settings.get(them + theirs, usual[theirs])

        edge = lead("firepower", "shields")
        logarithm = math.copysign(math.log10(max(abs(edge + 10), 1)), edge + 10)
        base = 15 * (1 + logarithm) + min(max(lead("engineering", "engineering") / 2, -5), 5)
        critical = 0.05 + 0.005 * lead("luck", "luck")
        return [base, max(0.6 * edge, 0), critical, settings.get(us + "hull", usual["hull"])]

    return side("a_", "b_") + side("b_", "a_")


def duel_run(draw: Draw) -> Run:
    @njit
    def shoot(state: State, base: float, flat: float, critical: float) -> tuple[State, float]:
        state, luck = draw(state)
        if luck < critical:
            state, size = draw(state)
            base *= 1.5 + size / 2
        state, scatter = draw(state)
        return state, max(base + flat, 0.0) * (0.8 + 0.4 * scatter)

    @njit
    def run(state: State, given: Numbers) -> tuple[float, float, float, float]:
        a, b, rounds = given[3], given[7], 0
        while rounds < 200 and a > 0 and b > 0:
            state, on_b = shoot(state, given[0], given[1], given[2])
            state, on_a = shoot(state, given[4], given[5], given[6])
            a, b, rounds = a - on_a, b - on_b, rounds + 1
        return 1.0 * (b <= 0 < a), 1.0 * (a <= 0 < b), 1.0 * (max(a, b) <= 0), float(rounds)

    return run


def repair_numbers(settings: Settings) -> list[float]:
    steps = min(settings.get("engineer_skill", 120) // 50, 5)
    damage, stock = settings.get("damage", 60), settings.get("mineral_stock", 10)
    return [damage, stock, (7 - steps) / 100, (6 - steps) / 10]


def repair_run(draw: Draw) -> Run:
    @njit
    def run(state: State, given: Numbers) -> tuple[float, float, float, float]:
        damage, stock, chance = int(given[0]), int(given[1]), given[2]
        # Twelve bits count each mineral, since an array would be allocated in every run.
        taken, total, points = 0, 0, damage
        for point in range(damage):
            state, need = draw(state)
            if need < chance:
                state, kind = draw(state)
                state, size = draw(state)
                place, amount = 12 * int(5 * kind), 1 + int(10 * size)
                taken += amount << place
                if (taken >> place) & 0xFFF > stock:
                    points = point
                    break
                total += amount
        return 1.0 * (points == damage), points * given[3], float(points), float(total)

    return run


def training_run(draw: Draw) -> Run:
    @njit
    def run(state: State, given: Numbers) -> tuple[float, float, float, float]:
        skill, limit, rate = 0.0, 0.0, 0.0
        for _ in range(int(given[0])):
            state, gift = draw(state)
            state, reach = draw(state)
            state, ceiling = draw(state)
            state, pace = draw(state)
            seen = min(50 + np.floor(101 * gift), 225 + np.floor(51 * ceiling), 250.0)
            if seen > skill:
                skill, limit, rate = seen, 175 + np.floor(51 * reach), 5 + np.floor(3 * pace)
        days = max(np.ceil((limit - skill) / rate), 0.0)
        return skill, max(skill, limit), days, 300 * (np.ceil((225 - skill) / rate) - days)

    return run


@dataclass(frozen=True)
class Peer:
    metrics: tuple[str, ...]
    numbers: Callable[[Settings], list[float]]
    run: Callable[[Draw], Run]

    def plain(self) -> Job:
        run = self.run(library_draw)

        @njit(parallel=True)
        def table(seeds: int, given: Numbers) -> Numbers:
            runs = np.empty((WIDTH, seeds))
            unused = state_of(0)
            for seed in prange(seeds):
                runs[0, seed], runs[1, seed], runs[2, seed], runs[3, seed] = run(unused, given)
            return runs

        def means(seeds: int, given: Numbers) -> Numbers:
            runs = table(seeds, given)
            np.std(runs, axis=1)
            np.percentile(runs, [0, 5, 25, 50, 75, 95, 100], axis=1)
            return np.asarray(np.mean(runs, axis=1))

        return means

    def tuned(self) -> Job:
        run = self.run(own_draw)

        @njit(parallel=True)
        def means(seeds: int, given: Numbers) -> Numbers:
            chunks = -(-seeds // CHUNK)
            sums = np.zeros((chunks, 2 * WIDTH))
            for chunk in prange(chunks):
                own = np.zeros(2 * WIDTH)
                for seed in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, seeds)):
                    row = run(state_of(seed), given)
                    for metric in range(WIDTH):
                        own[metric] += row[metric]
                        own[WIDTH + metric] += row[metric] * row[metric]
                sums[chunk] = own
            return np.asarray(sums.sum(axis=0)[:WIDTH] / seeds)

        return means


PEERS = {
    "duel": Peer(("a_wins", "b_wins", "draw", "rounds"), duel_numbers, duel_run),
    "repair": Peer(
        ("completed", "hours", "percent_repaired", "minerals_used"), repair_numbers, repair_run
    ),
    "training": Peer(
        ("initial_skill", "final_skill", "days", "refund"),
        lambda settings: [settings.get("candidates", 1)],
        training_run,
    ),
}
