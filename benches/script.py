"""Prints the scripted duel beside the same loop in plain Python, for docs/performance.md."""

import json
import math
import random
import subprocess
import sys
from functools import partial

from timing import PROGRAM, Timed, best_seconds_in_turns

RUNS = 300_000


def attack(edge: float, engineering: float, luck: float) -> tuple[float, float, float]:
    logarithm = math.copysign(math.log10(max(abs(edge + 10), 1)), edge + 10)
    base = 15 * (1 + logarithm) + min(max(engineering / 2, -5), 5)
    return base, max(0.6 * edge, 0), 0.05 + 0.005 * luck


def volley(base: float, flat: float, critical_chance: float) -> float:
    is_critical, size = random.random() < critical_chance, random.uniform(0.5, 1)
    damage = base * (1 + size if is_critical else 1) + flat
    return max(damage, 0) * random.uniform(0.8, 1.2)


def play(a_firepower: int, hull: float) -> tuple[bool, bool, bool, bool, int]:
    a_attack, b_attack = attack(a_firepower - 15, 0, 0), attack(5, 0, 0)
    a, b, rounds = hull, hull, 0
    while a > 0 and b > 0 and rounds < 200:
        rounds += 1
        b -= volley(*a_attack)
        a -= volley(*b_attack)
    return b <= 0 < a, a <= 0 < b, a <= 0 and b <= 0, a > 0 and b > 0, rounds


def in_python(a_firepower: int, hull: int) -> list[float]:
    runs = [play(a_firepower, hull) for _ in range(RUNS)]
    return [sum(metric) / RUNS for metric in zip(*runs, strict=True)]


def in_luau(a_firepower: int, hull: int) -> list[dict[str, float]]:
    line = f"run scenarios/scripts/duel.luau --seeds {RUNS} --threads 2 --format json"
    pins = f"--set a_firepower={a_firepower} --set a_hull={hull} --set b_hull={hull}"
    answer = subprocess.check_output([PROGRAM, *line.split(), *pins.split()])
    return list(json.loads(answer)["summary"])


def main() -> None:
    print("| a_firepower, hulls | Script, two threads | Plain Python | Gain |")
    print("| --- | ---: | ---: | ---: |")
    for setting in [(20, 200), (22, 90), (19, 700)]:
        for ours, theirs in zip(in_luau(*setting), in_python(*setting), strict=True):
            if abs(ours["mean"] - theirs) > 7 * ours["sd"] / RUNS**0.5 + 9 / RUNS:
                sys.exit(f"the means differ at {setting}: {ours} and {theirs}")
        jobs: list[Timed] = [partial(in_luau, *setting), partial(in_python, *setting)]
        script, python = (1e6 * time / RUNS for time in best_seconds_in_turns(jobs))
        row = f"{script:.2f} µs | {python:.2f} µs | {python / script:.1f}"
        print(f"| {setting[0]}, {setting[1]} | {row} |")


if __name__ == "__main__":
    main()
