"""What `check` and `init` write for other programs, read by those programs."""

import json
import shutil
import subprocess

import pytest
import tomllib
import yaml
from jsonschema import Draft7Validator
from junitparser import Error, Failure, JUnitXml, Skipped
from program import ROOT, starbalance


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    starbalance("init", folder)
    return folder


def validator(project, name):
    schema = json.loads((project / "schemas" / f"{name}.schema.json").read_text())
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def junit(folder):
    """The outcomes of each test case, once the file's counts are seen to match its cases."""
    xml = JUnitXml.fromfile(str(folder / "junit.xml"))

    def counts():
        return [(part.tests, part.failures, part.errors, part.skipped) for part in (xml, *xml)]

    stated = counts()
    xml.update_statistics()
    assert stated == counts()
    return {case.name: [type(result) for result in case.result] for suite in xml for case in suite}


def test_junit_holds_each_verdict(checked, hostile):
    outcomes = {name.split(" (")[0]: outcome for name, outcome in junit(checked).items()}
    assert outcomes == {
        f"{hostile} target": [],
        "A longer tow costs more": [],
        "Even the slowest engines that a beginner can buy are towed home within two days": [
            Failure
        ],
        "A beginner pays at most twice as much": [Skipped],
    }


def test_junit_holds_a_broken_scenario_beside_the_others(tmp_path):
    (tmp_path / "broken.toml").write_text('model = "towign"')
    (tmp_path / "sound.toml").write_text('model = "towing"\n[[target]]\nmetric = "cost"\nmin = 1')
    check = "check broken.toml sound.toml --budget 5000 --out out"
    starbalance(*check.split(), status=2, cwd=tmp_path)
    assert sorted(junit(tmp_path / "out").values(), key=len) == [[], [Error]]


def test_the_scenarios_fit_their_schema(project):
    schema = validator(project, "scenario")
    written = list((project / "scenarios").glob("*.toml"))
    assert written
    for path in [*written, *(ROOT / "scenarios").glob("*.toml")]:
        errors = schema.iter_errors(tomllib.loads(path.read_text()))
        assert [error.message for error in errors] == [], path


@pytest.mark.parametrize(
    ("right", "wrong"), [("seeds", "seedz"), ("towing", "towign"), ("max", "maks")]
)
def test_the_scenario_schema_refuses_a_misspelling(project, right, wrong):
    text = 'model = "towing"\nseeds = 5\n[[target]]\nmetric = "cost"\nmin = 1\nmax = 2'
    schema = validator(project, "scenario")
    assert schema.is_valid(tomllib.loads(text))
    assert not schema.is_valid(tomllib.loads(text.replace(right, wrong)))


def test_the_rules_fit_their_schema_with_every_constant_uncommented(project):
    lines = (project / "rules.toml").read_text().splitlines()
    rules = tomllib.loads("\n".join(line.removeprefix("# ") for line in lines if " = " in line))
    assert "cost_factor" in rules["towing"]
    assert [error.message for error in validator(project, "rules").iter_errors(rules)] == []


@pytest.mark.parametrize(
    "text", ["towing.cost_facter = 5", "towign.cost_factor = 5", "repair.mineral_chance = 2"]
)
def test_the_rules_schema_refuses_a_mistake(project, text):
    assert not validator(project, "rules").is_valid(tomllib.loads(text))


def test_the_github_workflow_passes_actionlint(project):
    assert shutil.which("actionlint"), "this test needs actionlint on PATH"
    workflow = project / ".github" / "workflows" / "balance.yml"
    done = subprocess.run(["actionlint", workflow], check=False, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_gitlab_job_keeps_the_folder_that_it_writes(project):
    job = yaml.safe_load((project / "balance.gitlab-ci.yml").read_text())["balance"]
    assert all(isinstance(line, str) for line in job["script"])
    folder = job["script"][-1].split("--out ")[1].split()[0]
    assert job["artifacts"]["reports"]["junit"] == f"{folder}/junit.xml"
    assert job["artifacts"]["when"] == "always"
