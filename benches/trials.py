"""What the accuracy benchmarks share: our program, and the simulator that their peers drive."""

import argparse
import json
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import exact
import numpy as np
from exact import Point
from numba import njit
from numpy.typing import NDArray
from peers import PEERS, WIDTH, Numbers, duel_numbers, own_draw, state_of
from timing import PROGRAM

Seeds = NDArray[np.int64]

# Far enough apart that no two repeats share a seed.
STRIDE = 10**10


@dataclass(frozen=True)
class Range:
    name: str
    low: float
    high: float
    whole: bool = True

    def option(self) -> str:
        ends = "" if self.name == "system" else f"={self.low}:{self.high}"
        return f"--vary {self.name}{ends}"

    def at(self, shares: Numbers) -> Numbers:
        """Values from shares of the range. Whole numbers get equal parts, ends included."""
        if not self.whole:
            return self.low + shares * (self.high - self.low)
        return np.minimum(self.low + np.floor(shares * (self.high - self.low + 1)), self.high)


def chosen_program(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", type=Path, default=PROGRAM, help="the starbalance to measure")
    return Path(parser.parse_args().program)


def ask(program: Path, words: str, repeat: int = 0) -> Any:
    command = [str(program), *words.split(), "--format=json", f"--first-seed={repeat * STRIDE}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    # A missed target exits 1, and is still an answer.
    if done.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)}: {done.stderr}")
    return json.loads(done.stdout)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(left: Sequence[str], right: Sequence[str]) -> None:
    print()
    print_row(*left, *right)
    print_row(*["---"] * len(left), *["---:"] * len(right))


def numbers(model: str, point: Point) -> list[float]:
    if model == "repair":
        return exact.repair_numbers(point)
    return duel_numbers({name: int(value) for name, value in point.items()})


@cache
def simulator(model: str) -> Callable[[Numbers, Seeds, int], Numbers]:
    """Each metric's mean for each row of numbers, over `seeds` seeds from that row's first."""
    run = PEERS[model].run(own_draw)

    @njit
    def means(given: Numbers, firsts: Seeds, seeds: int) -> Numbers:
        sums = np.zeros((len(given), WIDTH))
        for point in range(len(given)):
            own = given[point]
            for seed in range(firsts[point], firsts[point] + seeds):
                row = run(state_of(seed), own)
                for metric in range(WIDTH):
                    sums[point, metric] += row[metric]
        return sums / seeds

    return means
