"""Measures the Sobol indices of `sensitivity` and of SALib against exact ones."""

import itertools
import statistics
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import exact
import numpy as np
from peers import PEERS, Numbers
from SALib.analyze.sobol import analyze
from SALib.sample.sobol import sample
from trials import STRIDE, Range, ask, chosen_program, numbers, print_head, print_row, simulator

BUDGET = 1_000_000
REPEATS = 20
HEATS = 5
FINALISTS = 3
NODES = 48
ROWS = (256, 512, 1024, 2048, 4096, 8192, 16384)
SEEDINGS = ("independent", "common", "common in a row")


@dataclass(frozen=True)
class Problem:
    model: str
    metric: str
    ranges: tuple[Range, ...]

    def names(self) -> list[str]:
        return [each.name for each in self.ranges]


REPAIR = (Range("damage", 10, 90), Range("engineer_skill", 0, 250), Range("mineral_stock", 0, 20))
DUEL = (Range("a_firepower", 10, 30), Range("a_hull", 150, 250), Range("a_luck", 0, 30))
PROBLEMS = [
    Problem("repair", "completed", REPAIR),
    Problem("repair", "completed", (*REPAIR, Range("repair.mineral_chance", 0.03, 0.15, False))),
    Problem("repair", "hours", (*REPAIR, Range("system", 0, len(exact.SYSTEMS) - 1))),
    Problem("duel", "a_wins", DUEL),
]


def axis(span: Range) -> tuple[Numbers, Numbers]:
    """The values that stand for a range, and their weights."""
    if not span.whole:
        nodes, weights = np.polynomial.legendre.leggauss(NODES)
        return span.at((nodes + 1) / 2), weights / 2
    values = np.arange(span.low, span.high + 1, dtype=np.float64)
    # Skill acts only in steps of 50, so one value stands for each step.
    stairs = values // 50 * 50 if span.name == "engineer_skill" else values
    distinct, counts = np.unique(stairs, return_counts=True)
    return distinct, counts / len(values)


@cache
def exact_indices(problem: Problem) -> Numbers:
    """First-order indices above total ones."""
    values, weights = zip(*map(axis, problem.ranges), strict=True)
    mean, names = exact.MEANS[problem.model], problem.names()
    points = itertools.product(*(each.tolist() for each in values))
    means = [mean(dict(zip(names, point, strict=True)))[problem.metric] for point in points]
    grid = np.reshape(means, [len(each) for each in values])
    places = set(range(grid.ndim))

    def averaged(table: Numbers, over: set[int]) -> Numbers:
        for place in over:
            table = np.average(table, place, weights[place], keepdims=True)
        return table

    def explained(by: set[int]) -> float:
        effect = averaged(grid, places - by) - averaged(grid, places)
        return float(averaged(effect**2, by).item())

    whole = explained(places)
    first = [explained({place}) / whole for place in range(grid.ndim)]
    total = [1 - explained(places - {place}) / whole for place in range(grid.ndim)]
    return np.array([first, total])


def ours(program: Path, problem: Problem, repeat: int) -> tuple[float, float]:
    """The worst error, and the share of intervals that cover."""
    options = " ".join(each.option() for each in problem.ranges)
    words = f"sensitivity {problem.model} --metric {problem.metric} {options} --budget {BUDGET}"
    answer = ask(program, words, repeat)
    if answer["runs"] > BUDGET:
        raise SystemExit(f"{words} spent {answer['runs']} runs")
    rows = {row["parameter"]: row for row in answer["indices"]}

    def table(*columns: str) -> Numbers:
        return np.array([[rows[name][column] for name in problem.names()] for column in columns])

    truth = exact_indices(problem)
    low, high = table("first_low", "total_low"), table("first_high", "total_high")
    error = np.abs(table("first_order", "total") - truth).max()
    return float(error), float(np.mean((low <= truth) & (truth <= high)))


def design(problem: Problem) -> dict[str, object]:
    size = len(problem.ranges)
    return {"num_vars": size, "names": problem.names(), "bounds": [[0, 1]] * size}


@cache
def salib_points(problem: Problem, rows: int, repeat: int) -> Numbers:
    with warnings.catch_warnings():
        # One seed for each point fills the budget only if the rows are not a power of two.
        warnings.filterwarnings("ignore", "The balance properties")
        shares = sample(design(problem), rows, calc_second_order=False, seed=repeat + 1)
    columns = [each.at(shares[:, place]).tolist() for place, each in enumerate(problem.ranges)]
    names = problem.names()
    known = cache(lambda *point: numbers(problem.model, dict(zip(names, point, strict=True))))
    return np.array(list(map(known, *columns)), dtype=np.float64)


@cache
def salib_error(problem: Problem, rows: int, seeding: str, repeat: int) -> float:
    given = salib_points(problem, rows, repeat)
    seeds = BUDGET // len(given)
    sharing = {"independent": 1, "common": len(given), "common in a row": len(given) // rows}
    firsts = repeat * STRIDE + np.arange(len(given)) // sharing[seeding] * seeds
    means = simulator(problem.model)(given, firsts, seeds)
    outcomes = means[:, PEERS[problem.model].metrics.index(problem.metric)]
    # Resampling gives only SALib's intervals, which are not measured.
    found = analyze(design(problem), outcomes, calc_second_order=False, num_resamples=2)
    return float(np.abs(np.array([found["S1"], found["ST"]]) - exact_indices(problem)).max())


def print_problem(program: Path, problem: Problem) -> None:
    def typical(split: tuple[int, str], repeats: int) -> float:
        return statistics.median(salib_error(problem, *split, each) for each in range(repeats))

    errors, covered = zip(*(ours(program, problem, each) for each in range(REPEATS)), strict=True)
    heats = sorted(itertools.product(ROWS, SEEDINGS), key=lambda split: typical(split, HEATS))
    best, (rows, seeding) = min((typical(split, REPEATS), split) for split in heats[:FINALISTS])
    per_row = len(problem.ranges) + 2
    single = min(typical((BUDGET // per_row, each), 1) for each in SEEDINGS)
    salib_points.cache_clear()
    error = statistics.median(errors)
    print_row(
        f"{problem.model} `{problem.metric}`",
        ", ".join(f"`{each.option().removeprefix('--vary ')}`" for each in problem.ranges),
        f"{rows * per_row:,} × {BUDGET // (rows * per_row)}, {seeding}",
        f"{error:.4f}",
        f"{statistics.mean(covered):.0%}",
        f"{best:.4f}",
        f"{single:.2f}",
        f"{best / error:.1f}",
    )


if __name__ == "__main__":
    chosen = chosen_program(__doc__)
    print_head(
        ["Metric", "Ranges", "SALib's best points × seeds"],
        ["Ours", "Covered", "SALib, best", "SALib, one seed", "× SALib"],
    )
    for case in PROBLEMS:
        print_problem(chosen, case)
