"""A result folder."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._request import File, text
from ._results import framed, read_table, with_labels

if TYPE_CHECKING:
    import polars as pl


class Folder:
    """What `out` or `--out` wrote. Each file is read when it is first asked for."""

    def __init__(self, path: File) -> None:
        self.folder = Path(text(path))
        self._stored = _native.finished_manifest(self.folder)
        self.manifest: dict[str, Any] = json.loads(self._stored)
        self._labels: list[str] | None = self.manifest.get("listed", {}).get("label")

    def _file(self, *names: str) -> Path:
        if _native.finished_manifest(self.folder) != self._stored:
            raise _native.BadInput(f"{self.folder}: another result is there now. Load it again.")
        for name in names:
            if name in self.manifest["files"]:
                return self.folder / name
        raise _native.BadInput(f"{self.folder}: this result has no {' or '.join(names)}.")

    def _statistics(self, name: str) -> pl.DataFrame:
        import polars as pl

        # A column of nothing but nulls reads as text, which only these can be.
        table = read_table(self._file(name), self._labels)
        is_empty = [column for column in table if column.null_count() == table.height]
        return table.cast({column.name: pl.Float64 for column in is_empty})

    @cached_property
    def summary(self) -> pl.DataFrame:
        return self._statistics("summary.csv")

    @cached_property
    def timeline(self) -> pl.DataFrame:
        return self._statistics("timeline.csv")

    @cached_property
    def runs(self) -> pl.DataFrame:
        file = self._file("runs.csv", "runs.parquet")
        runs = self._read_runs(file)
        if runs.height < self.manifest["runs"]:
            raise _native.BadInput(
                f"{file}: it has {runs.height:,} of {self.manifest['runs']:,} runs. Run it again."
            )
        return runs

    def _read_runs(self, file: Path) -> pl.DataFrame:
        import polars as pl

        if file.suffix == ".parquet":
            return pl.read_parquet(file, glob=False)
        swept = self.summary.columns[: self.summary.columns.index("metric")]
        types: dict[str, Any] = {name: self.summary.schema[name] for name in swept}
        for metric in self.manifest["metrics"]:
            types[metric["name"]] = pl.Float64 if metric["type"] == "amount" else pl.Int64
        return with_labels(pl.read_csv(file, schema_overrides=types, glob=False), self._labels)

    @cached_property
    def table(self) -> pl.DataFrame:
        """The CSV of `compare`, `sensitivity`, `tune` or `check`."""
        return read_table(self._file(f"{self.manifest.get('command')}.csv"), self._labels)

    @cached_property
    def data(self) -> dict[str, Any]:
        """The JSON of those."""
        file = self._file(f"{self.manifest.get('command')}.json")
        data: dict[str, Any] = json.loads(file.read_bytes())
        return data

    def html(self) -> str:
        """The report, as one page."""
        return self._file("report.html").read_text(encoding="utf-8")

    def __repr__(self) -> str:
        return f"starbalance.load({str(self.folder)!r})"

    def _repr_html_(self) -> str | None:
        return framed(self.html()) if "report.html" in self.manifest["files"] else None


def load(folder: File) -> Folder:
    """Opens a finished result folder."""
    return Folder(folder)
