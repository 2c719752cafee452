"""What the commands return. Polars is imported late, so that the command line starts without it."""

from __future__ import annotations

import html
import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native

if TYPE_CHECKING:
    import polars as pl


def framed(page: str) -> str:
    """A report inside a notebook, where its style must not reach the cells around it."""
    style = "width:100%;height:48rem;border:0;resize:vertical"
    return f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def read_table(source: Path | bytes, labels: list[str] | None = None) -> pl.DataFrame:
    """A CSV of ours. There a label may have a mark for spreadsheets, so `labels` replace them."""
    import polars as pl

    return with_labels(pl.read_csv(source, infer_schema_length=None, glob=False), labels)


def with_labels(frame: pl.DataFrame, labels: list[str] | None) -> pl.DataFrame:
    import polars as pl

    if not labels or "label" not in frame.columns:
        return frame
    return frame.with_columns(pl.Series("label", labels).gather(frame["point"] % len(labels)))


class Result:
    def __init__(self, outcome: _native.Outcome) -> None:
        self._outcome = outcome

    @cached_property
    def data(self) -> dict[str, Any]:
        """What `--format json` prints."""
        data: dict[str, Any] = json.loads(self._outcome.json())
        return data

    @property
    def ok(self) -> bool:
        """False if a target or a precision is missed, undecided or out of reach."""
        return self._outcome.is_met

    @property
    def folder(self) -> Path | None:
        """Where `out` put the report."""
        return self._outcome.folder

    def html(self) -> str:
        """The report, as one page."""
        return self._outcome.html()

    def __repr__(self) -> str:
        return "\n".join([self._outcome.text().rstrip(), *self._outcome.notes]).lstrip()

    def _repr_html_(self) -> str:
        return framed(self.html())


class Run(Result):
    def __init__(
        self, outcome: _native.Outcome, cluster: Callable[[], _native._PlayShards | None]
    ) -> None:
        """`cluster` says where to play again: nowhere else, once its client is closed."""
        super().__init__(outcome)
        self._cluster = cluster

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each point and metric, as in summary.csv."""
        import polars as pl

        return pl.DataFrame(self._outcome.summary())

    @cached_property
    def runs(self) -> pl.DataFrame:
        """A row for each run, as in runs.csv. Unless they were kept, the seeds are played again."""
        import polars as pl

        return pl.DataFrame(self._outcome.runs(self._cluster()))


class Answer(Result):
    """Of `compare`, `sensitivity`, `tune` or `check`."""

    @property
    def sentence(self) -> str:
        """The conclusion."""
        return str(self.data["answer"])

    @cached_property
    def table(self) -> pl.DataFrame:
        """What `--format csv` prints."""
        return read_table(self._outcome.csv().encode(), self._outcome.labels)


class Replay(Result):
    @cached_property
    def events(self) -> pl.DataFrame:
        """The kind and text of each event."""
        return read_table(self._outcome.csv().encode())

    @property
    def metrics(self) -> dict[str, float | None]:
        return dict(self.data["metrics"])
