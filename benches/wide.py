"""Prints the tables of docs/performance.md that follow the one against Numba.

Run `cargo build --release` first. The share of time in the rules needs Linux's `perf`, and the
peak memory needs GNU `time`.
"""

import argparse
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import polars as pl
from timing import PROGRAM, best_seconds, best_seconds_in_turns, seconds

CORES = len(os.sched_getaffinity(0))
# Around the defaults, or of what takes no time, so that a run is the same work as at one point.
GRIDS = {
    "repair": ("repair.drydock_factor=1:100:1", "repair.restart_chance=0.01:1:0.01"),
    "barter": ("barter.lock_days=1:100", "failed_trades=1:100"),
    "duel": ("a_hull=151:250", "b_hull=151:250"),
    "training": ("cancel_after=101:200", "training.daily_cost=201:300:1"),
}
REPAIR_GRID = "--sweep damage=1:100 --sweep engineer_skill=101:200"
LARGE_GRID = f"run repair {REPAIR_GRID} --sweep mineral_stock=6:15 --seeds 100"
ANALYSES = [
    "compare combat --change combat.shield_recharge=20 --seeds 3e6",
    "compare repair --change repair.mineral_chance=0.1 --seeds 4e7",
    "compare barter --over strategy --seeds 4e7",
    "sensitivity campaign",
    "sensitivity repair --vary damage --vary engineer_skill --vary mineral_stock --budget 1e8",
    "tune campaign --vary days=100:700 --target net_worth.mean=1e6:1.01e6",
    "tune repair --vary repair.mineral_chance --target completed.mean=79.99%:80.01% --budget 1e9",
    "check scenarios",
]
TENFOLD = [
    ("run repair --seeds {}", 10**7),
    ("run repair --seeds {} --out DIR", 10**6),
    ("run repair --seeds {} --out DIR --raw parquet", 10**6),
    ("run repair --seeds 1000 --sweep mineral_stock=1:{}", 10**4),
    ("run repair --seeds 100 --format json --sweep mineral_stock=1:{}", 10**4),
    ("run weather --seeds 1e6 --set hours={}", 48),
    ("run campaign --seeds {}", 2000),
    ("run campaign --seeds {} --out DIR", 2000),
    ("run campaign --seeds 2000 --set days={}", 365),
]


def starbalance(line: str, *before: str) -> str:
    """Runs it after the words `before`, with a fresh folder for DIR. Returns standard error."""
    with tempfile.TemporaryDirectory() as folder:
        words = [*before, str(PROGRAM), *line.replace("DIR", folder).split()]
        done = subprocess.run(
            words, check=False, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
    if done.returncode > 1:
        raise SystemExit(f"{line}: {done.stderr}")
    return done.stderr


def timed(*lines: str) -> list[float]:
    return best_seconds_in_turns([partial(starbalance, line) for line in lines])


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def head(first: str, *numbers: str) -> None:
    print()
    row(first, *numbers)
    row("---", *["---:"] * len(numbers))


def models() -> None:
    head("Model", "Default `run`", "With `--out`", "A run", "× one thread")
    listed = subprocess.check_output([PROGRAM, "list", "--format=csv"])
    for model in pl.read_csv(listed)["model"]:
        seeds = 1000
        while (taken := seconds(partial(starbalance, f"run {model} --seeds {seeds}"))) < 0.1:
            seeds *= 4
        seeds = int(seeds * 0.5 / taken)
        many = f"run {model} --seeds {seeds}"
        plain, written, all_cores, one = timed(
            f"run {model}", f"run {model} --out DIR", many, f"{many} --threads 1"
        )
        times = [f"{1e3 * time:,.0f} ms" for time in (plain, written)]
        row(model, *times, f"{1e9 * all_cores / seeds:,.0f} ns", f"{one / all_cores:.2f}")


def points() -> None:
    head("Model", "1 point × 10,000,000 seeds", "10,000 × 1,000", "Ratio")
    for model, (first, second) in GRIDS.items():
        one, many = timed(
            f"run {model} --seeds 1e7", f"run {model} --seeds 1000 --sweep {first} --sweep {second}"
        )
        row(model, f"{1e3 * one:.0f} ms", f"{1e3 * many:.0f} ms", f"{many / one:.1f}")
    head("100,000 × 100 of `repair`", "Time")
    for flags in ["--format table", "--format csv", "--format json", "--out DIR --raw none"]:
        row(f"`{flags}`", f"{timed(f'{LARGE_GRID} {flags}')[0]:.1f} s")
    few = "run campaign --seeds 200 --set days=3650"
    all_cores, one = timed(few, f"{few} --threads 1")
    print(f"\n`{few}` is {one / all_cores:.2f} times as fast as on one thread.")


def write(frame: pl.DataFrame, raw: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        getattr(frame, f"write_{raw}")(Path(folder) / "runs")


def raw_rows() -> None:
    head("10,000,000 rows", "Ours, with the runs", "Polars, writing alone", "Share of its speed")
    for model in ["duel", "repair", "barter"]:
        with tempfile.TemporaryDirectory() as folder:
            starbalance(f"run {model} --seeds 1e7 --out {folder} --raw parquet")
            frame = pl.read_parquet(Path(folder) / "runs.parquet")

        for raw in ["csv", "parquet"]:
            job = partial(starbalance, f"run {model} --seeds 1e7 --out DIR --raw {raw}")
            ours, theirs = best_seconds_in_turns([job, partial(write, frame, raw)])
            row(f"{model}, {raw}", f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.0%}")


def analyses() -> None:
    head("`starbalance`", "Time", "Share of all cores' time in the rules")
    for line in ANALYSES:
        with tempfile.TemporaryDirectory() as folder:
            data = f"{folder}/perf.data"
            starbalance(line, "perf", "record", "--event=task-clock", f"--output={data}")
            report = ["perf", "script", f"--input={data}", "--fields=time,period,ip,sym"]
            samples = [
                text.split(None, 3) for text in subprocess.getoutput(" ".join(report)).split("\n")
            ]
        wall = float(samples[-1][0][:-1]) - float(samples[0][0][:-1])
        in_rules = sum(int(period) for _, period, _, name in samples if is_rule(name)) / 1e9
        row(f"`{line}`", f"{wall:.1f} s", f"{in_rules / wall / CORES:.0%}")


def is_rule(function: str) -> bool:
    return "starbalance_sim::" in function or "libm::" in function


def tenfold() -> None:
    head("`starbalance`", "N", "Time", "At 10 N", "Peak memory", "At 10 N")
    for line, size in TENFOLD:
        lines = line.format(size), line.format(10 * size)
        times = [f"{best_seconds(partial(starbalance, each)):.2f} s" for each in lines]
        # GNU time, because a child of this process would report our memory as its own.
        peaks = [int(starbalance(each, "time", "--format=%M").split()[-1]) for each in lines]
        row(f"`{line.format('N')}`", f"{size:,}", *times, *[f"{kb / 1000:.0f} MB" for kb in peaks])


TABLES = {table.__name__: table for table in (models, points, raw_rows, analyses, tenfold)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TABLES, action="append", help="one table; repeatable")
    for name in parser.parse_args().only or TABLES:
        TABLES[name]()
