"""The commands. `docs/usage.md` and `docs/questions.md` describe their flags."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from ._cluster import play_shards
from ._folder import Folder, load
from ._request import Count, File, Names, Points, Ranges, Settings, Sweeps, call
from ._results import Answer, Replay, Run, read_table

if TYPE_CHECKING:
    import polars as pl
    from distributed import Client


def run(
    study: File,
    *,
    set: Settings | None = None,
    sweep: Sweeps | None = None,
    points: Points | None = None,
    vary: Ranges | None = None,
    samples: Count | None = None,
    rules: File | Settings | None = None,
    allow_programs: bool = False,
    derive: Mapping[str, str] | None = None,
    seeds: Count | None = None,
    first_seed: Count | None = None,
    precision: Settings | None = None,
    budget: Count | None = None,
    threads: Count | None = None,
    out: File | None = None,
    raw: Literal["csv", "parquet", "none"] | None = None,
    resume: bool = False,
    keep_runs: bool = False,
    client: Client | None = None,
) -> Run | Folder:
    """Plays a model or a scenario file over many seeds.

    `keep_runs` keeps the rows at once, which saves playing again for `.runs`. With a Dask `client`
    its workers play. A job that `resume` finds finished comes back as its `Folder`.
    """
    keywords = dict(locals())
    del keywords["keep_runs"], keywords["client"]
    on_cluster = None if client is None else partial(play_shards, client)
    outcome = call("run", keywords, keep_runs, on_cluster)
    if not outcome.has_result and out is not None:
        return load(out)
    return Run(outcome, lambda: on_cluster if client and client.status == "running" else None)


def merge(shards: Iterable[File], *, out: File | None = None, threads: Count | None = None) -> Run:
    """Joins the folders that `starbalance run --shard` wrote."""
    return Run(call("merge", locals()), lambda: None)


def compare(
    study: File,
    other: File | None = None,
    *,
    change: Settings | None = None,
    over: Names | Mapping[str, str | Iterable[Any] | None] | None = None,
    metric: Names | None = None,
    tolerance: str | None = None,
    set: Settings | None = None,
    sweep: Sweeps | None = None,
    points: Points | None = None,
    rules: File | Settings | None = None,
    allow_programs: bool = False,
    derive: Mapping[str, str] | None = None,
    seeds: Count | None = None,
    first_seed: Count | None = None,
    budget: Count | None = None,
    threads: Count | None = None,
    out: File | None = None,
) -> Answer:
    """Shows what a `change` or an `other` file does, or ranks the options of `over`."""
    return Answer(call("compare", locals()))


def sensitivity(
    study: File,
    *,
    vary: Ranges | None = None,
    metric: Names | None = None,
    around: str | None = None,
    set: Settings | None = None,
    sweep: Sweeps | None = None,
    rules: File | Settings | None = None,
    allow_programs: bool = False,
    derive: Mapping[str, str] | None = None,
    first_seed: Count | None = None,
    budget: Count | None = None,
    threads: Count | None = None,
    out: File | None = None,
) -> Answer:
    """Finds the parameters that matter most."""
    return Answer(call("sensitivity", locals()))


def tune(
    study: File,
    *,
    vary: Ranges | None = None,
    target: Names | Mapping[str, str | Iterable[Any]] | None = None,
    write: File | None = None,
    set: Settings | None = None,
    sweep: Sweeps | None = None,
    points: Points | None = None,
    rules: File | Settings | None = None,
    allow_programs: bool = False,
    derive: Mapping[str, str] | None = None,
    first_seed: Count | None = None,
    budget: Count | None = None,
    threads: Count | None = None,
    out: File | None = None,
) -> Answer:
    """Finds values that meet targets, such as `{"completed.mean": (0.79, 0.81)}`.

    They are in `.data["parameters"]`, and `.ok` tells whether every target is met.
    """
    return Answer(call("tune", locals()))


def check(
    paths: File | Iterable[File],
    *,
    rules: File | Settings | None = None,
    allow_programs: bool = False,
    baseline: File | None = None,
    assumed: str | None = None,
    first_seed: Count | None = None,
    budget: Count | None = None,
    threads: Count | None = None,
    out: File | None = None,
) -> Answer:
    """Judges the targets of scenario files, or folders of them. `.ok` is the verdict."""
    return Answer(call("check", locals()))


def replay(
    study: File,
    *,
    seed: Count,
    rare: Count | None = None,
    point: Count | None = None,
    set: Settings | None = None,
    sweep: Sweeps | None = None,
    points: Points | None = None,
    vary: Ranges | None = None,
    samples: Count | None = None,
    rules: File | Settings | None = None,
    allow_programs: bool = False,
    derive: Mapping[str, str] | None = None,
) -> Replay:
    """Tells the story of one run. With `rare`, an outcome rarer than 1 in so many comes."""
    return Replay(call("replay", locals()))


def describe(model: File | None = None) -> pl.DataFrame:
    """A model's inputs, constants and metrics; without one, the models."""
    outcome = call("list", {}) if model is None else call("describe", {"model": model})
    return read_table(outcome.csv().encode())
