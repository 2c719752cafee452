"""Result folders on a file system that has no locks, or that refuses a rename."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from program import PROGRAM

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD")


@pytest.fixture
def run(tmp_path):
    library = tmp_path / "faults.so"
    source = Path(__file__).with_name("faults.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)

    def run(line, **variables):
        env = os.environ | {"LD_PRELOAD": str(library)} | variables
        words = [PROGRAM, "run", *line.split(), "--seeds=9", "--out=out"]
        return subprocess.run(
            words, check=False, capture_output=True, text=True, cwd=tmp_path, env=env
        )

    return run


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("held", ["summary.csv", "runs.csv", "report.html", "charts/cost.png"])
def test_a_file_that_is_held_open_leaves_the_earlier_result_whole(run, tmp_path, held):
    assert run("towing").returncode == 0
    earlier = contents(tmp_path / "out")
    failed = run("duel", HELD_FILE=f"out/{held}")
    assert failed.returncode == 3 and f"out/{held}: " in failed.stderr, failed.stderr
    assert contents(tmp_path / "out") == earlier
    assert run("duel").returncode == 0
    assert not (tmp_path / "out" / "charts" / "cost.png").exists()
