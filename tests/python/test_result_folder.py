"""The result folder as an analyst loads it: default options, and figures worked out anew."""

import math

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from program import ROOT, starbalance
from scipy import stats

STUDIES = [[f"scenarios/{path.name}"] for path in sorted((ROOT / "scenarios").glob("*.toml"))] + [
    ["barter", "--sweep", "economy=all", "--sweep", "mood=all", "--set", "strategy=refuse_once"],
    ["repair", "--sweep", "inoperative=all", "--sweep", "repair.mineral_chance=0,0.25"],
]


def check_interval(row, values, is_flag):
    n, interval = len(values), [row["ci_low"], row["ci_high"]]
    if is_flag:
        counts = stats.binomtest(values.sum(), n)
        wilson, exact = (counts.proportion_ci(method=method) for method in ("wilson", "exact"))
        is_few = [0 < count <= 3 and count < n for count in (values.sum(), n - values.sum())]
        expected = [exact[end] if is_few[end] else wilson[end] for end in (0, 1)]
        assert interval == pytest.approx(expected, rel=1e-7, abs=1e-9)
    elif n >= 100 and values.std() > 1e-9 and abs(values.skew()) < 0.5:
        # With so little skew, the interval is within a tenth of Student's.
        reach = stats.t.ppf(0.975, n - 1) * values.std() / math.sqrt(n)
        expected = [values.mean() - reach, values.mean() + reach]
        assert interval == pytest.approx(expected, abs=reach / 10)


@pytest.mark.parametrize("study", STUDIES, ids=" ".join)
def test_the_summary_agrees_with_the_runs(study, tmp_path):
    starbalance("run", *study, "--seeds", "300", "--out", tmp_path)
    runs, summary = (pl.read_csv(tmp_path / name) for name in ("runs.csv", "summary.csv"))
    metrics = pd.read_json(tmp_path / "manifest.json", typ="series")["metrics"]
    kinds = {metric["name"]: metric["type"] for metric in metrics}
    swept = summary.columns[: summary.columns.index("metric")]

    for row in summary.iter_rows(named=True):
        point = runs.filter(pl.col("point") == row["point"])
        assert point.select(swept).unique().to_dicts() == [{name: row[name] for name in swept}]
        values = point[row["metric"]].drop_nulls().sort()
        n = len(values)
        assert row["n"] == n
        if n < 2:
            assert row["sd"] is None
            continue
        assert (row["min"], row["max"]) == (values.min(), values.max())
        assert row["mean_of_runs"] == pytest.approx(values.mean(), rel=1e-12, abs=1e-12)
        assert row["sd"] == pytest.approx(values.std(), rel=1e-9, abs=1e-9)
        has_unfinished = "unfinished" in kinds and point["unfinished"].sum() > 0
        if row["mean"] == row["mean_of_runs"] and not has_unfinished:
            check_interval(row, values, kinds[row["metric"]] == "flag")
        for percent in (5, 25, 50, 75, 95):
            exact = values[-(-percent * n // 100) - 1]
            assert row[f"p{percent:02}"] == pytest.approx(exact, rel=1e-3)

    for name, frame in (("runs.csv", runs), ("summary.csv", summary)):
        loaded = pl.from_pandas(pd.read_csv(tmp_path / name))
        assert_frame_equal(loaded, frame, check_dtypes=False)


def test_parquet_holds_what_csv_holds(tmp_path):
    study = ["run", "barter", "--sweep", "strategy=all", "--seeds", "20000", "--out"]
    starbalance(*study, tmp_path / "csv")
    starbalance(*study, tmp_path / "parquet", "--raw", "parquet")
    expected = pl.read_csv(tmp_path / "csv" / "runs.csv")
    parquet = tmp_path / "parquet" / "runs.parquet"
    assert_frame_equal(pl.read_parquet(parquet), expected, check_exact=True)
    assert_frame_equal(pl.from_pandas(pd.read_parquet(parquet)), expected, check_exact=True)
