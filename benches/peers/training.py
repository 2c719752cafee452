"""The best of some recruits is hired and trained."""

import numpy as np

from .dice import Draw, State
from .styles import Given, Peer, Row, Run, Settings, inlined

SKILLS = ("science", "navigation", "engineering", "communications", "medicine")
# The learn rate, then each skill's initial and maximum value. Androids never train.
RACES = {
    "human": (9, (50, 30, 30, 30, 30), (250, 200, 200, 200, 200)),
    "velox": (6, (30, 50, 50, 0, 0), (200, 250, 250, 100, 100)),
    "thrynn": (7, (30, 30, 30, 50, 0), (200, 200, 200, 250, 100)),
    "elowan": (10, (10, 30, 10, 50, 50), (150, 200, 150, 250, 250)),
}


def training_numbers(settings: Settings) -> list[float]:
    rate, starts, tops = RACES[settings.get("race", "velox")]
    skill = SKILLS.index(settings.get("skill", "navigation"))
    start, top = starts[skill], tops[skill]
    gifts, band = max(70, 3 * start) - start + 1, top // 5 + 1
    candidates = settings.get("candidates", 1)
    return [candidates, start, gifts, round(0.7 * top), round(0.9 * top), band, rate - 1]


def training_run(draw: Draw) -> Run:
    @inlined
    def run(state: State, given: Given) -> Row:
        candidates, start, gifts, least_limit, goal, band, least_rate = given
        skill = 0.0
        for _ in range(int(candidates)):
            state, gift = draw(state)
            state, ceiling = draw(state)
            seen = min(start + np.floor(gifts * gift), goal + np.floor(band * ceiling), 250.0)
            skill = max(skill, seen)
        # What cannot be seen plays no part in the choice, so only the hired one's is drawn.
        state, reach = draw(state)
        state, pace = draw(state)
        limit, rate = least_limit + np.floor(band * reach), least_rate + np.floor(3 * pace)
        days = max(np.ceil((limit - skill) / rate), 0.0)
        booked = max(np.ceil((goal - skill) / rate), 0.0)
        return skill, max(skill, limit), days, 300 * (booked - days)

    return run


TRAINING = Peer(("initial_skill", "final_skill", "days", "refund"), training_numbers, training_run)
