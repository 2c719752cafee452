"""From Python's values to the fields of a request."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, SupportsFloat, SupportsIndex, TypeAlias

from . import _native

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

File: TypeAlias = "str | os.PathLike[str]"
Count: TypeAlias = "SupportsIndex | float"
Value: TypeAlias = "str | bool | SupportsFloat"
Settings: TypeAlias = "Mapping[str, Value]"
# Text as on the command line, such as "0:250:25" or "all", or the values themselves.
Sweeps: TypeAlias = "Mapping[str, Value | Iterable[Value]]"
# A tuple is (low, high); None is the usual range.
Ranges: TypeAlias = "Mapping[str, str | Iterable[Value | None] | None] | Iterable[str]"
Names: TypeAlias = "str | Iterable[str]"
Points: TypeAlias = "File | pl.DataFrame | pl.LazyFrame | pd.DataFrame | Mapping[str, Any]"

SWITCHES = {"allow_programs", "resume"}
LISTS = {
    "paths",
    "shards",
    "metric",
    "over",
    "target",
    "vary",
    "set",
    "sweep",
    "change",
    "derive",
    "precision",
}

LOG = logging.getLogger("starbalance")


def text(value: object) -> str:
    # A NumPy number prints its shortest digits too, so float32(0.07) is 0.07.
    words = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    # Here no shell has done this.
    return os.path.expanduser(words) if words.startswith("~/") else words


def several(value: Any) -> list[Any]:
    is_one = isinstance(value, str | os.PathLike) or not isinstance(value, Iterable)
    return [value] if is_one or getattr(value, "ndim", 1) == 0 else list(value)


def assigned(keyword: str, name: str, value: object) -> str:
    """The value of one name in a dict, as the text of a number, a list or a range."""
    values = several(value)
    are_two_numbers = len(values) == 2 and not any(isinstance(end, str | bool) for end in values)
    if keyword == "vary" and are_two_numbers and not isinstance(value, tuple):
        low, high = values
        raise _native.BadInput(
            f"vary {name}: write ({low}, {high}) for the range, or '{low},{high}' for just those two."
        )
    if (keyword == "vary" and isinstance(value, tuple)) or (
        keyword == "target" and len(values) == 2
    ):
        return ":".join("" if end is None else text(end) for end in values)
    return "" if value is None and keyword in ("vary", "over") else ",".join(map(text, values))


def field(keyword: str, given: Any) -> object:
    """The value of a keyword, in the form that its field has in JSON."""
    if keyword == "points" and not is_file(given):
        return cells(given)
    if keyword == "rules" and isinstance(given, Mapping):
        return {str(name): field(keyword, value) for name, value in given.items()}
    if isinstance(given, Mapping):
        named = {str(name): assigned(keyword, name, value) for name, value in given.items()}
        return [f"{name}={band}" for name, band in named.items()] if keyword == "target" else named
    if keyword in SWITCHES:
        return bool(given)
    return [text(value) for value in several(given)] if keyword in LISTS else text(given)


def column(values: object) -> list[Any]:
    """A dict is what pandas' `to_dict` gives: the values by their index."""
    return list(values.values()) if isinstance(values, Mapping) else several(values)


def is_missing(value: object) -> bool:
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>"))


def cells(points: Any) -> list[list[str]]:
    """The header and rows of a frame, with nothing for a missing value."""
    import polars as pl

    if isinstance(points, Mapping):
        # Each value is read as it is written, so a column may mix 0, 0.05 and "7%".
        columns = {
            str(name): ["" if is_missing(value) else str(value) for value in column(values)]
            for name, values in points.items()
        }
        longest = max(map(len, columns.values()), default=0)
        for name, values in columns.items():
            if len(values) not in (1, longest):
                raise _native.BadInput(f"points: `{name}` has {len(values)} values, not {longest}.")
        whole = [values * longest if len(values) == 1 else values for values in columns.values()]
        return [list(columns), *map(list, zip(*whole, strict=True))]
    if hasattr(points, "itertuples"):
        frame = points.reset_index() if any(points.index.names) else points
        rows = frame.astype(str).where(frame.notna(), "").itertuples(index=False)
    else:
        frame = (
            points.collect()
            if isinstance(points, pl.LazyFrame)
            else pl.DataFrame(points, strict=False)
        )
        rows = frame.fill_nan(None).select(pl.all().cast(pl.String).fill_null("")).iter_rows()
    return [[str(name) for name in frame.columns], *map(list, rows)]


def is_file(given: object) -> bool:
    return given is None or isinstance(given, str | os.PathLike)


def call(
    command: str,
    keywords: dict[str, Any],
    keeps_runs: bool = False,
    play_shards: _native._PlayShards | None = None,
) -> _native.Outcome:
    given = {name: field(name, value) for name, value in keywords.items() if value is not None}
    fields = {"derived" if name == "derive" else name: value for name, value in given.items()}
    outcome = _native.call(command, json.dumps(fields), keeps_runs, play_shards, LOG.warning)
    for note in outcome.notes:
        LOG.info(note)
    return outcome
