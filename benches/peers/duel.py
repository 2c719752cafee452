"""Two ships fire at each other until one is destroyed."""

import math

from .dice import Draw, State
from .styles import Given, Peer, Row, Run, Settings, inlined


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
    @inlined
    def shoot(state: State, base: float, flat: float, critical: float) -> tuple[State, float]:
        state, luck = draw(state)
        if luck < critical:
            state, size = draw(state)
            base *= 1.5 + size / 2
        state, scatter = draw(state)
        return state, max(base + flat, 0.0) * (0.8 + 0.4 * scatter)

    @inlined
    def run(state: State, given: Given) -> Row:
        a, b, rounds = given[3], given[7], 0
        while rounds < 200 and a > 0 and b > 0:
            state, on_b = shoot(state, given[0], given[1], given[2])
            state, on_a = shoot(state, given[4], given[5], given[6])
            a, b, rounds = a - on_a, b - on_b, rounds + 1
        return 1.0 * (b <= 0 < a), 1.0 * (a <= 0 < b), 1.0 * (max(a, b) <= 0), float(rounds)

    return run


DUEL = Peer(("a_wins", "b_wins", "draw", "rounds"), duel_numbers, duel_run)
