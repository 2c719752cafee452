"""How often intervals hold the truth, and verdicts are wrong, on games whose means are known."""

import argparse
import json
import math
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import NormalDist, fmean, pvariance
from typing import Any, TypeVar

from known_games import GAMES, NORMAL, Game, jackpot
from timing import PROGRAM

T = TypeVar("T")

# Far enough apart that no two ranges share a seed.
STRIDE = 10**10
PERCENTS = [5, 25, 50, 75, 95]
# Each has its rules, and its true quantile at a share.
QUANTILES: dict[str, tuple[str, Callable[[float], float]]] = {
    "Even from 1,045 to 1,155": ("y = dice.uniform(1045, 1155)", lambda share: 1045 + 110 * share),
    "1e9 and up to 1 more": ("y = 1e9 + dice.random()", lambda share: 1e9 + share),
    "Lognormal, σ = 2": (
        f"y = math.exp(2 * {NORMAL})",
        lambda share: math.exp(2 * NormalDist().inv_cdf(share)),
    ),
}


class Bench:
    """Plays commands over ranges of seeds, in a folder of its own."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program.resolve(), folder

    def load(self, game: Game) -> None:
        (self.folder / "game.luau").write_text(game.script())

    def ask(self, words: str, index: int) -> Any:
        flags = ["--format=json", "--threads=1", f"--first-seed={index * STRIDE}"]
        command = [str(self.program), *words.split(), *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False, cwd=self.folder)
        # A missed target exits 1, and is still an answer.
        if done.returncode not in (0, 1):
            raise SystemExit(f"{words}: {done.stderr}")
        return json.loads(done.stdout)

    def repeat(self, words: str, ranges: int, keep: Callable[[Any], T]) -> list[T]:
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(lambda index: keep(self.ask(words, index)), range(ranges)))

    def summaries(self, game: Game, ranges: int, seeds: int = 10_000) -> list[Any]:
        self.load(game)
        return self.repeat(f"run game.luau --seeds={seeds}", ranges, lambda run: run["summary"][0])


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(first: str, *others: str) -> None:
    print()
    print_row(first, *others)
    print_row("---", *["---:"] * len(others))


def holds(low: float | None, high: float | None, truth: float) -> bool:
    """An open end holds anything, and rounding error is no miss."""
    slack = 1e-12 * abs(truth)
    return (low is None or low <= truth + slack) and (high is None or truth - slack <= high)


def width_over_students(row: Any) -> float:
    return float((row["ci_high"] - row["ci_low"]) / (2 * 1.9602 * row["sd"] / math.sqrt(row["n"])))


def means(bench: Bench, ranges: int) -> None:
    print_head("Game", "Covered", "Open", "Width over Student's t")
    for game in GAMES:
        rows = bench.summaries(game, ranges)
        covered = fmean(holds(row["ci_low"], row["ci_high"], game.mean) for row in rows)
        closed = [row for row in rows if None not in (row["ci_low"], row["ci_high"])]
        width = f"{fmean(map(width_over_students, closed)):.3f}" if game.is_well_behaved else ""
        print_row(game.name, f"{covered:.1%}", f"{1 - len(closed) / ranges:.1%}", width)


def verdicts(bench: Bench, ranges: int) -> None:
    """The bands miss the truth by a thousandth, where a wrong verdict is at its likeliest."""
    print_head("Game", "Wrong `check`", "`tune` says met", "Wrongly")
    for game in GAMES:
        bench.load(game)
        size = abs(game.mean)
        ends = [("max", -1), ("min", 1), ("max", 1), ("min", -1)]
        targets = [f"{end} = {game.mean + side * size / 1000}" for end, side in ends]
        text = "".join(f'[[target]]\nmetric = "y"\n{end}\ntitle = "{end}"\n' for end in targets)
        (bench.folder / "game.toml").write_text('model = "game.luau"\n' + text)
        wrong = set(zip(targets, ["pass", "pass", "fail", "fail"], strict=True))
        checks = bench.repeat(
            "check game.toml --budget=200000",
            ranges,
            lambda suite: {(each["target"], each["verdict"]) for each in suite["targets"]},
        )
        low, high = game.mean + 0.45 * size, game.mean + 0.55 * size
        tunes = bench.repeat(
            f"tune game.luau --vary=game.bonus={-3 * size}:{3 * size} "
            f"--target=y.mean={low}:{high} --budget=200000",
            ranges,
            lambda tuning: (tuning["met"], tuning["parameters"]["game.bonus"]),
        )
        met = [game.mean + bonus for is_met, bonus in tunes if is_met]
        wrongly = sum(not low <= mean <= high for mean in met)
        print_row(game.name, sum(bool(found & wrong) for found in checks), len(met), wrongly)


def quantiles(bench: Bench, ranges: int) -> None:
    print_head("Values", "Covered at 10,000 seeds", "At a million")
    for name, (rules, quantile) in QUANTILES.items():
        cells = []
        for seeds, count in [(10**4, ranges), (10**6, ranges // 10)]:
            rows = bench.summaries(Game(name, rules, 0), count, seeds)
            ends = [(row[f"p{at:02}_ci"], quantile(at / 100)) for row in rows for at in PERCENTS]
            cells.append(f"{fmean(holds(low, high, truth) for (low, high), truth in ends):.1%}")
        print_row(name, *cells)


def saving(bench: Bench, ranges: int) -> None:
    """Plain sampling has the variance of single runs, and weighing plays two runs for a seed."""
    print_head("Game", "Within 5% of the truth", "Times fewer runs than plain sampling")
    for chance in [1e-4, 1e-6, 1e-9]:
        game = jackpot(chance)
        found = [row["mean"] for row in bench.summaries(game, ranges)]
        plain = 9 * 0.3 * 0.7 + (0.2 / chance) ** 2 * chance * (1 - chance)
        ours = pvariance(found, game.mean) * 2 * 10_000
        near = fmean(abs(mean / game.mean - 1) <= 0.05 for mean in found)
        print_row(game.name, f"{near:.1%}", f"{float(f'{plain / ours:.2g}'):,.0f}")


# Each with its default number of seed ranges.
TABLES = {
    "means": (means, 1000),
    "verdicts": (verdicts, 40),
    "quantiles": (quantiles, 1000),
    "saving": (saving, 300),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="append", choices=TABLES, help="default: all")
    parser.add_argument("--ranges", type=int, help="seed ranges for each row")
    parser.add_argument("--program", type=Path, default=PROGRAM, help="the starbalance to measure")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.table or TABLES:
            table, ranges = TABLES[name]
            table(Bench(args.program, Path(folder)), args.ranges or ranges)


if __name__ == "__main__":
    main()
