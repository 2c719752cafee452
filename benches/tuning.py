"""Measures how often `tune`, Optuna and cmaes find values that truly meet their targets."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import exact
import numpy as np
import optuna
from cmaes import CMA, CMAwM
from exact import Point
from peers import PEERS, Numbers
from trials import STRIDE, Range, ask, chosen_program, print_head, print_row, simulator

BUDGET = 500_000
OPTUNA_BUDGET = 1_000_000
TRIES = 40
HEATS = 10
FINALISTS = 3


@dataclass(frozen=True)
class Target:
    metric: str
    low: float
    high: float
    skill: int | None = None

    def text(self) -> str:
        place = "" if self.skill is None else f"@engineer_skill={self.skill}"
        return f"{self.metric}.mean={self.low}:{self.high}{place}"


def at_skill(point: Point, skill: int | None) -> Point:
    return point if skill is None else {**point, "engineer_skill": skill}


@dataclass(frozen=True)
class Problem:
    name: str
    ranges: tuple[Range, ...]
    targets: tuple[Target, ...]

    def skills(self) -> list[int | None]:
        return list(dict.fromkeys(each.skill for each in self.targets))

    def words(self) -> str:
        swept = ",".join(str(skill) for skill in self.skills() if skill is not None)
        words = ["tune repair", f"--sweep engineer_skill={swept}" if swept else ""]
        words += [each.option() for each in self.ranges]
        words += [f"--target {each.text()}" for each in self.targets]
        return " ".join([*words, f"--budget {BUDGET}"])

    def holds(self, point: Point) -> bool:
        return all(
            each.low <= exact.repair(at_skill(point, each.skill))[each.metric] <= each.high
            for each in self.targets
        )

    def point(self, shares: Numbers) -> Point:
        values = (each.at(np.array(share)) for each, share in zip(self.ranges, shares, strict=True))
        return {each.name: float(value) for each, value in zip(self.ranges, values, strict=True)}

    def loss(self, point: Point, first: int, runs: int) -> float:
        """Squared distances from the bands' middles, in half widths."""
        skills = self.skills()
        given = np.array([exact.repair_numbers(at_skill(point, skill)) for skill in skills], float)
        means = simulator("repair")(given, np.full(len(skills), first), runs // len(skills))
        total = 0.0
        for each in self.targets:
            mean = means[skills.index(each.skill), PEERS["repair"].metrics.index(each.metric)]
            total += ((2 * mean - each.low - each.high) / (each.high - each.low)) ** 2
        return total


@dataclass(frozen=True)
class Split:
    trials: int
    common: bool

    def first_seed(self, repeat: int, trial: int) -> int:
        return repeat * STRIDE + (0 if self.common else trial * OPTUNA_BUDGET)


# A search offers several answers, and is credited with the kind that does best over all tries.
Search = Callable[[Problem, Split, int], list[Point]]

CHANCE = Range("repair.mineral_chance", 0, 0.3, False)
OPTIMUM = Range("repair.optimum_hours.engines", 2, 30, False)
DROP = Range("repair.mineral_chance_drop", 0, 0.04, False)
SKILL, STOCK = Range("engineer_skill", 0, 250), Range("mineral_stock", 0, 30)
RATES = [
    Problem("50%", (CHANCE,), (Target("completed", 0.495, 0.505),)),
    Problem("80%", (CHANCE,), (Target("completed", 0.795, 0.805),)),
]
MIXED = [
    Problem(
        "Mixed",
        (SKILL, STOCK, CHANCE, OPTIMUM),
        (Target("completed", 0.89, 0.91), Target("hours", 11.8, 12.2)),
    ),
    Problem(
        "Two skills",
        (STOCK, CHANCE, DROP, OPTIMUM),
        (
            Target("completed", 0.41, 0.43, 0),
            Target("completed", 0.85, 0.87, 200),
            Target("hours", 14.7, 15.3, 200),
        ),
    ),
    Problem(
        "Whole",
        (Range("damage", 10, 90), SKILL, STOCK),
        (Target("completed", 0.69, 0.71), Target("hours", 30.5, 31.5)),
    ),
]


@cache
def tpe(problem: Problem, split: Split, repeat: int) -> list[Point]:
    def loss(trial: optuna.Trial) -> float:
        point = {r.name: trial.suggest_float(r.name, r.low, r.high) for r in problem.ranges}
        first = split.first_seed(repeat, trial.number)
        return problem.loss(point, first, OPTUNA_BUDGET // split.trials)

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=repeat))
    study.optimize(loss, n_trials=split.trials)
    leaders = sorted(study.trials, key=lambda trial: trial.value or 0.0)[: split.trials // 5]
    middle = {r.name: float(np.mean([t.params[r.name] for t in leaders])) for r in problem.ranges}
    return [study.best_params, middle]


def evolve(problem: Problem, split: Split, repeat: int, margin: bool) -> list[Point]:
    size = len(problem.ranges)
    start, bounds = np.full(size, 0.5), np.array([[0.0, 1.0]] * size)
    if margin:
        # The margin variant steps between the middles of the whole numbers' parts.
        steps = np.array([1 / (r.high - r.low + 1) if r.whole else 0 for r in problem.ranges])
        bounds += np.outer(steps / 2, [1, -1])
        search = CMAwM(start, 0.25, bounds, steps, seed=repeat)
    else:
        search = CMA(start, 0.25, bounds, seed=repeat)
    generations = split.trials // search.population_size
    runs = BUDGET // (generations * search.population_size)
    seen: list[tuple[float, Point]] = []
    centres = []
    for generation in range(generations):
        scored = []
        for _ in range(search.population_size):
            played, told = search.ask() if margin else (search.ask(),) * 2
            point = problem.point(played)
            # Only ranks within a generation count, so its members always share their seeds.
            loss = problem.loss(point, split.first_seed(repeat, generation), runs)
            seen.append((loss, point))
            scored.append((told, loss))
        search.tell(scored)
        centres.append(np.clip(search.mean, 0, 1))
    settled = np.mean(centres[-max(generations // 3, 1) :], axis=0)
    best = min(seen, key=lambda pair: pair[0])[1]
    return [best, problem.point(centres[-1]), problem.point(settled)]


@cache
def cma(problem: Problem, split: Split, repeat: int) -> list[Point]:
    return evolve(problem, split, repeat, margin=False)


@cache
def cma_with_margin(problem: Problem, split: Split, repeat: int) -> list[Point]:
    return evolve(problem, split, repeat, margin=True)


def at_its_best(problem: Problem, searches: Iterable[Search], trials: Iterable[int]) -> str:
    def hits(entry: tuple[Search, Split], tries: int) -> int:
        search, split = entry
        answers = [search(problem, split, repeat) for repeat in range(tries)]
        return max(sum(map(problem.holds, kind)) for kind in zip(*answers, strict=True))

    splits = [Split(count, common) for count in trials for common in (True, False)]
    heats = sorted(itertools.product(searches, splits), key=lambda entry: -hits(entry, HEATS))
    best = max(heats[:FINALISTS], key=lambda entry: hits(entry, TRIES))
    return f"{hits(best, TRIES)} ({best[1].trials} trials)"


def ours(program: Path, problem: Problem) -> list[object]:
    answers = [ask(program, problem.words(), repeat) for repeat in range(TRIES)]
    true = np.array([problem.holds(answer["parameters"]) for answer in answers])
    met = np.array([answer["met"] for answer in answers])
    most = max(answer["runs"] for answer in answers)
    return [problem.name, true.sum(), met.sum(), (met & ~true).sum(), f"{most:,}"]


if __name__ == "__main__":
    chosen = chosen_program(__doc__)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    columns = ["Ours", "Says met", "Wrongly", "Most runs", "cmaes"]
    print_head(["Rate"], [*columns, "TPE"])
    for case in RATES:
        evolved = at_its_best(case, [cma], (80, 160, 320, 640))
        print_row(*ours(chosen, case), evolved, at_its_best(case, [tpe], (50, 100, 200)))
    print_head(["Problem"], columns)
    for case in MIXED:
        evolved = at_its_best(case, [cma, cma_with_margin], (125, 250, 500, 1000, 2000))
        print_row(*ours(chosen, case), evolved)
