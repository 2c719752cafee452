"""The two ways to play a model's run for many seeds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

from .dice import Draw, State, library_draw, own_draw, state_of

Numbers = NDArray[np.float64]
Settings = Mapping[str, Any]
# What a run needs of the settings, worked out once. A tuple stays in registers.
Given = tuple[float, ...] | Numbers
Row = tuple[float, float, float, float]
Run = Callable[[State, Given], Row]
# From a number of seeds to each metric's mean.
Job = Callable[[int, Given], list[float]]

WIDTH = 4
CHUNK = 8192

inlined = njit(forceinline=True, error_model="numpy", fastmath={"contract", "nnan", "nsz"})


@dataclass(frozen=True)
class Peer:
    metrics: tuple[str, ...]
    numbers: Callable[[Settings], list[float]]
    run: Callable[[Draw], Run]
    # Metrics that are null unless a flag is set. A run gives 0 in place of the null.
    only_if: Mapping[str, str] = field(default_factory=dict)

    def given(self, settings: Settings) -> Given:
        return tuple(map(float, self.numbers(settings)))

    def plain(self) -> Job:
        run = self.run(library_draw)

        @njit(parallel=True)
        def fill(runs: Numbers, given: Given) -> None:
            unused = state_of(0)
            for seed in prange(runs.shape[1]):
                runs[0, seed], runs[1, seed], runs[2, seed], runs[3, seed] = run(unused, given)

        def means(seeds: int, given: Given) -> list[float]:
            runs = np.empty((WIDTH, seeds))
            fill(runs, given)
            columns = dict(zip(self.metrics, runs, strict=True))
            for metric, flag in self.only_if.items():
                columns[metric] = columns[metric][columns[flag] > 0]
            return [summarise(column) for column in columns.values()]

        return means

    def tuned(self) -> Job:
        run = self.run(own_draw)

        @njit(parallel=True)
        def moments(seeds: int, given: Given) -> Numbers:
            chunks = -(-seeds // CHUNK)
            sums = np.empty((chunks, 2, WIDTH))
            for chunk in prange(chunks):
                first = second = (0.0, 0.0, 0.0, 0.0)
                for seed in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, seeds)):
                    a, b, c, d = run(state_of(seed), given)
                    first = added(first, (a, b, c, d))
                    second = added(second, (a * a, b * b, c * c, d * d))
                for metric in range(WIDTH):
                    sums[chunk, 0, metric], sums[chunk, 1, metric] = first[metric], second[metric]
            return sums

        def means(seeds: int, given: Given) -> list[float]:
            sums = dict(zip(self.metrics, moments(seeds, given)[:, 0].sum(axis=0), strict=True))
            counts = {metric: sums[flag] for metric, flag in self.only_if.items()}
            return [total / counts.get(metric, seeds) for metric, total in sums.items()]

        return means


@inlined
def added(sums: Row, row: Row) -> Row:
    return sums[0] + row[0], sums[1] + row[1], sums[2] + row[2], sums[3] + row[3]


def summarise(column: Numbers) -> float:
    """Works out what our summary holds, and returns the mean. The column is left reordered."""
    if not column.size:
        return np.nan
    column.std()
    np.percentile(column, [0, 5, 25, 50, 75, 95, 100], overwrite_input=True)
    return float(column.mean())
