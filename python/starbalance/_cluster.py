"""Shards on a Dask cluster. Where each one runs, and whether it is tried again, is up to Dask."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING
from uuid import uuid4

from . import _native

if TYPE_CHECKING:
    from distributed import Client

# Several for each thread, so that a slow or lost worker holds up little.
SHARDS_PER_THREAD = 8
# A cluster that is still starting has no threads to count.
FEWEST_SHARDS = 32


def play_shard(index: int, count: int, recipe: bytes, keeps_rows: bool) -> bytes:
    return _native.play_shard(recipe, index, count, keeps_rows)


def play_shards(client: Client, recipe: bytes, keeps_rows: bool, most: int) -> Iterator[bytes]:
    from dask.delayed import delayed

    count = min(most, max(FEWEST_SHARDS, SHARDS_PER_THREAD * sum(client.nthreads().values())))
    # As a task of its own, the study is sent once, and outlives any worker that holds it.
    shared = delayed(recipe, name=f"starbalance-study-{uuid4().hex}", traverse=False)
    play = delayed(play_shard)
    tasks = [play(index, count, shared, keeps_rows) for index in range(1, count + 1)]
    futures = deque(client.compute(tasks, optimize_graph=False))
    try:
        while futures:
            yield futures[0].result()
            futures.popleft()
    finally:
        if futures:
            client.cancel(list(futures))
