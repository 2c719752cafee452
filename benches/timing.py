"""What the timed benchmarks share: the release build, and a stopwatch."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[1] / "target"))
PROGRAM = TARGET / "release" / "starbalance"
REPEATS = 3

Timed = Callable[[], object]


def seconds(job: Timed) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best_seconds(job: Timed) -> float:
    return min(seconds(job) for _ in range(REPEATS))


def best_seconds_in_turns(jobs: Sequence[Timed]) -> list[float]:
    """Each job's best time. They take turns, so that all meet the same noise from the machine."""
    turns = [[seconds(job) for job in jobs] for _ in range(REPEATS)]
    return [min(times) for times in zip(*turns, strict=True)]
