"""The Python package, against the command line."""

import inspect
import io
import json
import multiprocessing
import os
import re
import signal
import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
import starbalance as sb
from polars.testing import assert_frame_equal
from program import ROOT, refusal, starbalance


def assert_same(ours, theirs):
    assert_frame_equal(ours, theirs, check_exact=True)


def test_a_run_has_the_frames_of_the_command_lines_folder(tmp_path):
    flags = ["--set", "damage=80", "--set", "repair.mineral_chance=0.07", "--seeds", "70000"]
    flags += ["--sweep", "engineer_skill=0,250", "--sweep", "system=engines,hull"]
    starbalance("run", "repair", *flags, "--out", tmp_path)
    for keep_runs in (False, True):
        result = sb.run(
            "repair",
            set={"damage": np.int16(80), "repair.mineral_chance": np.float32(0.07)},
            sweep={"engineer_skill": np.array([0, 250]), "system": ("engines", "hull")},
            seeds=np.float64(7e4),
            keep_runs=keep_runs,
        )
        assert_same(result.summary, pl.read_csv(tmp_path / "summary.csv"))
        assert_same(result.runs, pl.read_csv(tmp_path / "runs.csv"))


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize("raw", ["csv", "parquet"])
def test_points_come_from_a_frame_and_a_folder_loads_as_it_was_run(frame, raw, tmp_path):
    points = {"label": ["007", "=1+1"], "system": ["hull", "hull"], "damage": [10.0, 20.0]}
    points |= {"inoperative": [True, False], "repair.drydock_factor": [1.125, 1e-9]}
    result = sb.run("repair", points=frame(points), seeds=200, out=tmp_path / "a [1]", raw=raw)
    assert (
        result.runs.select(list(points)).unique(maintain_order=True).to_dict(as_series=False)
        == points
    )
    loaded = sb.load(result.folder)
    assert_same(loaded.summary, result.summary)
    assert_same(loaded.runs, result.runs)
    with pytest.raises(sb.BadInput, match="row 2, column A: the value of `damage` is missing"):
        sb.run("repair", points=frame({"damage": [1.0, float("nan")]}))


@pytest.mark.parametrize(
    ("line", "call"),
    [
        (
            "compare repair --change damage=9 --seeds 99",
            lambda: sb.compare("repair", change={"damage": 9}, seeds=99),
        ),
        (
            "compare barter --over strategy --metric deal,rounds --seeds 99",
            lambda: sb.compare("barter", over="strategy", metric=["deal", "rounds"], seeds=99),
        ),
        (
            "sensitivity towing --vary distance=1:9 --vary engine_class --budget 9999",
            lambda: sb.sensitivity(
                "towing", vary={"distance": (1, 9), "engine_class": None}, budget=9999
            ),
        ),
        (
            "tune towing --vary towing.cost_factor --target cost.mean=:2e5 --budget 99999",
            lambda: sb.tune(
                "towing",
                vary=["towing.cost_factor"],
                target={"cost.mean": (None, 2e5)},
                budget=99999,
            ),
        ),
        (
            f"check {ROOT}/scenarios/towing.toml",
            lambda: sb.check(ROOT / "scenarios" / "towing.toml"),
        ),
    ],
)
def test_an_answer_is_that_of_the_command_line(line, call):
    answer = call()
    assert answer.ok
    assert answer.data == json.loads(starbalance(*line.split(), "--format", "json"))
    table = starbalance(*line.split(), "--format", "csv")
    assert_same(answer.table, pl.read_csv(io.StringIO(table)))
    assert answer.sentence in repr(answer)
    assert "<svg" in answer.html()


def test_a_replay_is_its_row_and_a_description_lists_the_metrics():
    row = sb.run("duel", seeds=1, first_seed=7).runs.drop("point", "seed").to_dicts()[0]
    story = sb.replay("duel", seed=7)
    assert story.metrics == row
    assert story.events["text"].to_list() == [event["text"] for event in story.data["events"]]
    assert sb.describe("duel").filter(kind="metric")["name"].to_list() == list(row)
    assert "duel" in sb.describe()["model"]


def test_a_miss_is_an_answer_and_bad_input_an_exception_with_the_same_text(tmp_path):
    missed = sb.tune("towing", vary={"fuel.price": (1, 2)}, target="cost.mean=1e9:", budget=99999)
    assert not missed.ok
    for keywords, flags, place in [
        ({"set": {"damag": 1}}, ["--set", "damag=1"], "set.damag"),
        ({"sweep": {"damage": [1, 101]}}, ["--sweep", "damage=1,101"], "sweep.damage"),
        ({"seeds": 0.5}, ["--seeds", "0.5"], "seeds"),
        ({"threads": 0}, ["--threads", "0"], "threads"),
        ({"rules": tmp_path / "none"}, ["--rules", tmp_path / "none"], str(tmp_path / "none")),
    ]:
        with pytest.raises(sb.BadInput) as raised:
            sb.run("repair", **keywords)
        message = refusal("run", "repair", *flags).split(": ", 1)[1]
        assert (raised.value.place, str(raised.value)) == (place, f"{place}: {message}")
    with pytest.raises(sb.BadInput, match="Name a parameter with `vary=`"):
        sb.tune("repair")
    (tmp_path / "broken.toml").write_text("model = 'tow'")
    with pytest.raises(sb.BadInput, match="broken.toml:1"):
        sb.check(tmp_path)
    with pytest.raises(sb.BadInput, match="in memory"):
        sb.run("repair", seeds=1e9, keep_runs=True)


@pytest.mark.parametrize("command", ["run", "compare", "sensitivity", "tune", "check", "replay"])
def test_every_flag_has_its_keyword(command):
    flags = set(re.findall(r"^ +--([a-z-]+)", starbalance(command, "--help"), re.MULTILINE))
    flags -= {"format", "shard"} | ({"points"} if command == "sensitivity" else set())
    keywords = inspect.signature(getattr(sb, command)).parameters
    assert {flag.replace("-", "_") for flag in flags} <= set(keywords)


def test_ctrl_c_stops_a_job_that_can_then_be_resumed(tmp_path):
    def press_once_it_plays():
        # This thread gets to run only because the job has let go of the GIL.
        while not (tmp_path / ".starbalance-work" / "shard.progress").exists():
            threading.Event().wait(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell has its background jobs ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for resume in (False, True):
        threading.Timer(0.3, press_once_it_plays).start()
        with pytest.raises(KeyboardInterrupt):
            sb.run("towing", seeds=1e12, raw="none", out=tmp_path, resume=resume)
        for folder in (tmp_path, tmp_path / "unfinished"):
            with pytest.raises(sb.BadInput):
                sb.load(folder)
    with pytest.raises(sb.BadInput, match="seeds from 1000000000000 to 9"):
        sb.run("towing", seeds=9, raw="none", out=tmp_path, resume=True)


def wins(seeds):
    return sb.run("duel", seeds=seeds).data["summary"][0]["mean"]


def test_a_forked_process_can_play_too():
    expected = wins(5000)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(wins, [5000]).get(timeout=120) == expected


def test_a_notebook_shows_the_report_in_a_frame_that_runs_nothing(hostile):
    points = pl.DataFrame({"label": [hostile, "b"], "engine_class": [1, 5]})
    shown = sb.run("towing", points=points, seeds=9)._repr_html_()
    assert shown.startswith("<iframe sandbox ") and shown.count("<") == 2
    assert "&lt;svg" in shown and "&lt;script" not in shown


def test_what_could_be_misread_is_read_rightly_or_refused(tmp_path):
    ships = pd.DataFrame({"label": ["a", "b"], "engine_class": [1, 5], "distance": [9, 9]})
    expected = sb.run("towing", points=ships, seeds=9, out=tmp_path).summary
    indexed = ships.set_index(["label", "engine_class"])
    for points in (indexed, ships.to_dict("list"), pl.from_pandas(ships).lazy()):
        assert_same(sb.run("towing", points=points, seeds=9).summary, expected)
    loaded = sb.load(tmp_path)
    sb.run("towing", points=ships[::-1], seeds=9, out=tmp_path)
    with pytest.raises(sb.BadInput, match="another result"):
        _ = loaded.summary
    with pytest.raises(sb.BadInput, match=r"\(10, 90\) for the range"):
        sb.run("repair", vary={"damage": [10, 90]})
    with pytest.raises(sb.BadInput, match="no parameter `dmg`"):
        sb.run("repair", points={"dmg": ["damage", "5"]})


def write_a_large_summary(out):
    sb.run("repair", sweep={"damage": "1:100", "engineer_skill": "0:250:20"}, seeds=2, out=out)


def test_a_forked_process_can_write_what_its_parent_wrote(tmp_path):
    write_a_large_summary(tmp_path / "parent")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply_async(write_a_large_summary, [tmp_path / "child"]).get(timeout=120)
    assert_same(sb.load(tmp_path / "child").summary, sb.load(tmp_path / "parent").summary)


def test_a_column_of_points_may_mix_its_kinds_of_number():
    chances = {"repair.mineral_chance": [0, 0.05, "7%"], "damage": 80}
    summary = sb.run("repair", points=chances, seeds=2).summary.filter(metric="hours")
    assert summary["repair.mineral_chance"].to_list() == [0, 0.05, 0.07]
    indexed = pd.DataFrame({"damage": [50, 60]}).to_dict()
    assert set(sb.run("repair", points=indexed, seeds=2).summary["damage"]) == {50, 60}
    with pytest.raises(sb.BadInput, match="`damage` has 2 values, not 3"):
        sb.run("repair", points=chances | {"damage": [1, 2]})


def test_pandas_can_filter_parquet_by_its_text(tmp_path):
    points = {"label": ["a", "b"], "system": ["hull", "engines"]}
    runs = sb.run("repair", points=points, seeds=9, out=tmp_path, raw="parquet").runs
    kept = pd.read_parquet(tmp_path / "runs.parquet", filters=[("system", "==", "hull")])
    assert kept["label"].tolist() == ["a"] * 9
    assert_same(sb.load(tmp_path).runs, runs)


def test_runs_that_do_not_match_their_summary_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fishing = (ROOT / "examples" / "program" / "fishing.py").read_text()
    bonus = "        metrics['caught'] += int(open('bonus').read())\n        reply ="
    (tmp_path / "game.py").write_text(fishing.replace("        reply =", bonus))
    (tmp_path / "bonus").write_text("0")
    same, other = (sb.run("program:python3 game.py", seeds=99, out="out") for _ in range(2))
    assert same.runs.height == 99
    (tmp_path / "bonus").write_text("1")
    with pytest.raises(RuntimeError, match="other results the second time"):
        other.runs.head()
    rows = (tmp_path / "out" / "runs.csv").read_text().splitlines(keepends=True)
    (tmp_path / "out" / "runs.csv").write_text("".join(rows[:51]))
    with pytest.raises(sb.BadInput, match="50 of 99 runs"):
        sb.load("out").runs.head()


def test_a_script_has_the_digits_of_the_command_line(tmp_path):
    script = tmp_path / "game.luau"
    formula = "math.exp(9 * dice.random()) ^ 1.7"
    script.write_text(f"metric('y') function play(p, dice) return {{ y = {formula} }} end")
    starbalance("run", script, "--seeds", "2000", "--out", tmp_path / "out")
    assert_same(sb.run(script, seeds=2000).runs, sb.load(tmp_path / "out").runs)


def test_what_a_released_version_stored_loads():
    stored = ROOT / "tests" / "stored" / "0.3.1"
    folder = sb.load(stored / "run")
    assert_same(folder.runs, sb.run(stored / "dig.toml").runs)
    assert folder.summary["mean"][0] == pytest.approx(folder.runs["gold"].mean())
