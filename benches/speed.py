"""Prints the tables of docs/performance.md. Build with `cargo build --release` first."""

import csv
import io
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from peers import PEERS, Job, Settings

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[1] / "target"))
PROGRAM = TARGET / "release" / "starbalance"
SEEDS = 20_000_000
CASES: list[tuple[str, Settings]] = [
    ("duel", {}),
    ("duel", {"a_firepower": 12, "b_shields": 19, "a_hull": 700}),
    ("repair", {}),
    ("repair", {"damage": 25, "engineer_skill": 30, "mineral_stock": 40}),
    ("training", {}),
    ("training", {"candidates": 6}),
]
MEMORY_JOBS = [
    "repair --seeds 1e7",
    "repair --seeds 1e8",
    "towing --seeds 1e8",
    "campaign --seeds 1e4",
    "campaign --seeds 1e4 --set days=3650",
    "campaign --seeds 1e4 --set strategy=trader",
    "campaign --seeds 1e4 --set strategy=explorer",
    "campaign --seeds 1e4 --set strategy=raider",
    "campaign --seeds 1e4 --out {folder}",
    "repair --seeds 1e7 --out {folder}",
    "repair --seeds 1e7 --out {folder} --raw parquet",
]


def starbalance(words: str) -> str:
    return subprocess.check_output([PROGRAM, "run", *words.split()], text=True)


def best_seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def peer_seconds(job: Job, model: str, settings: Settings, summary: str) -> float:
    """The peer's warm time, once its means are seen to agree with ours."""
    given = np.array(PEERS[model].numbers(settings), dtype=np.float64)
    ours = {row["metric"]: row for row in csv.DictReader(io.StringIO(summary))}
    for metric, mean in zip(PEERS[model].metrics, job(SEEDS, given), strict=True):
        allowed = 7 * float(ours[metric]["sd"]) / math.sqrt(SEEDS) + 5 / SEEDS
        if abs(mean - float(ours[metric]["mean"])) > allowed:
            raise SystemExit(f"{model} {settings}: the peer's {metric} is {mean}, unlike ours")
    return best_seconds(partial(job, SEEDS, given))


def print_speed() -> None:
    print("| Model | Setting | Ours | Tuned | Plain | × tuned | × plain | × one thread |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for model, settings in CASES:
        pairs = [f"{name}={value}" for name, value in settings.items()]
        words = " --set ".join([f"{model} --seeds {SEEDS} --format csv", *pairs])
        summary = starbalance(words)
        ours = best_seconds(partial(starbalance, words))
        alone = best_seconds(partial(starbalance, f"{words} --threads 1"))
        jobs = PEERS[model].tuned(), PEERS[model].plain()
        tuned, plain = (peer_seconds(job, model, settings, summary) for job in jobs)
        times = [f"{seconds:.2f} s" for seconds in (ours, tuned, plain)]
        ratios = [f"{seconds / ours:.2f}" for seconds in (tuned, plain, alone)]
        print("|", " | ".join([model, ", ".join(pairs) or "defaults", *times, *ratios]), "|")


def print_memory() -> None:
    print("\n| `starbalance run` | Time | Peak memory |\n| --- | ---: | ---: |")
    for job in MEMORY_JOBS:
        with tempfile.TemporaryDirectory() as folder:
            # GNU time, because a child of this process would report our memory as its own.
            timed = ["time", "--format=%e %M", str(PROGRAM), "run"]
            done = subprocess.run(
                timed + job.format(folder=folder).split(), capture_output=True, check=True
            )
        seconds, kilobytes = map(float, done.stderr.split()[-2:])
        print(f"| `{job.format(folder='DIR')}` | {seconds:.2f} s | {kilobytes / 1000:.0f} MB |")


if __name__ == "__main__":
    print_speed()
    print_memory()
