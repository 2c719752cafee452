"""An engineer repairs the engines point by point, while the minerals last."""

from .dice import Draw, State
from .styles import Given, Peer, Row, Run, Settings, inlined


def repair_numbers(settings: Settings) -> list[float]:
    steps = min(settings.get("engineer_skill", 120) // 50, 5)
    damage, stock = settings.get("damage", 60), settings.get("mineral_stock", 10)
    return [damage, stock, (7 - steps) / 100, (6 - steps) / 10]


def repair_run(draw: Draw) -> Run:
    @inlined
    def run(state: State, given: Given) -> Row:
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


REPAIR = Peer(
    ("completed", "hours", "percent_repaired", "minerals_used"), repair_numbers, repair_run
)
