"""Scripts from Python and in the workbench."""

import json

import pytest
import starbalance as sb
from playwright.sync_api import expect
from program import serving, starbalance

SCRIPT = """
input("sides", { default = 6, min = 2, max = 20, whole = true })
metric("%s")
function play(p, dice) return { %s = dice.whole(1, p.sides) } end
"""


def test_python_runs_a_script_as_the_command_line_does(tmp_path):
    file = tmp_path / "die.luau"
    file.write_text(SCRIPT % ("pips", "pips"))
    printed = json.loads(starbalance("run", file, "--set", "sides=9", "--format", "json"))
    result = sb.run(file, set={"sides": 9})
    assert result.summary["mean"][0] == printed["summary"][0]["mean"] == pytest.approx(5, abs=0.15)
    assert set(result.runs["pips"]) == set(range(1, 10))


def test_python_compares_two_scripts(tmp_path):
    old, new = tmp_path / "old.luau", tmp_path / "new.luau"
    old.write_text(SCRIPT % ("pips", "pips"))
    new.write_text(old.read_text().replace("dice.whole", "2 + dice.whole"))
    assert sb.compare(old, new, seeds=500).table["diff"].to_list() == [pytest.approx(2)]


def test_the_workbench_picks_up_an_edit(browser, tmp_path):
    file = tmp_path / "die.luau"
    file.write_text(SCRIPT % ("pips", "pips"))
    with serving(tmp_path) as (url, _):
        page = browser.new_page()
        page.goto(url)
        page.get_by_label("Study").select_option("die.luau")
        expect(page.locator("#answer")).to_contain_text("pips")
        file.write_text(SCRIPT % ("spots", "pips"))
        expect(page.locator("#error")).to_contain_text("not declared as a metric")
        file.write_text(SCRIPT % ("spots", "spots"))
        expect(page.locator("#answer")).to_contain_text("spots")
        page.close()
