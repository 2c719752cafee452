"""Installing into a clean virtual environment, away from the checkout."""

import os
import subprocess
import venv

import pytest
from program import ROOT, TARGET, starbalance

JOB = ["run", "scenarios/repair.toml", "--seeds", "99", "--format", "csv"]
SCRIPT = """
import starbalance, sys
assert starbalance.__file__.startswith(sys.prefix)
print(starbalance.run("scenarios/repair.toml", seeds=99).summary.write_csv(), end="")
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_command_and_the_package_run_the_main_job(source, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / "bin"
    if source == "wheel":
        # The one that .ci/run has built.
        [requirement] = (TARGET / "wheel").glob("starbalance-*-abi3-*.whl")
    else:
        requirement = f"git+file://{ROOT}"
    # The debug build shares its libraries with the tests, which saves ten minutes.
    build = {"CARGO_TARGET_DIR": str(TARGET), "MATURIN_PEP517_ARGS": "--profile dev"}
    install = [scripts / "pip", "install", "--quiet", "--no-cache-dir", requirement]
    subprocess.run(install, check=True, cwd=tmp_path, env=os.environ | build)

    def without_rust(*words):
        return subprocess.check_output(words, cwd=tmp_path, env={"PATH": str(scripts)}, text=True)

    expected = starbalance(*JOB)
    assert without_rust("starbalance", *JOB, "--out", "results") == expected
    assert (tmp_path / "results" / "charts" / "completed.png").exists()
    assert without_rust("python", "-c", SCRIPT) == expected
