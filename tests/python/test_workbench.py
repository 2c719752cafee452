"""The workbench in Chromium. Set STARBALANCE_SCREENSHOTS to a folder to keep a picture of each view."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect
from program import ROOT, serving, starbalance

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def home(tmp_path_factory, hostile):
    home = tmp_path_factory.mktemp("game")
    (home / "house.toml").write_text("fuel.price = 1200\nduel.base_damage = 30\n")
    (home / "tow.toml").write_text(
        f"""
        title = '''{hostile}'''
        model = "towing"
        set.distance = 125
        sweep.engine_class = "1:5"
        derived.per_day = {{ formula = "cost / days", when = "days > 0", unit = "credits a day" }}

        [[target]]
        title = '''{hostile}'''
        metric = "cost"
        where.engine_class = 5
        max = 105000
        """
    )
    return home


@pytest.fixture(scope="module")
def url(home):
    before = {file: file.read_bytes() for file in home.iterdir()}
    with serving(home) as (url, _):
        yield url
    assert {file: file.read_bytes() for file in home.iterdir()} == before


@pytest.fixture
def page(browser, url):
    page = browser.new_page(viewport={"width": 1440, "height": 1000})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: url in request.url or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def picture(page, name):
    if folder := os.environ.get("STARBALANCE_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"workbench-{name}.png")


def settled(page):
    expect(page.locator("#status")).to_have_text(re.compile(r"^[\d,]+ seeds"))
    return page.locator("#answer .lead")


def downloaded(page, button, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_slide_tune_and_download_rules_that_give_the_same_numbers(page, url, tmp_path):
    page.goto(url)
    page.locator("#metric").select_option("completed")
    expect(settled(page)).to_contain_text("67.3%")
    picture(page, "start")

    page.get_by_label("Search").fill("mineral amount high")
    slider = page.get_by_label("repair.mineral_amount.high slider")
    for _ in range(2):
        slider.press("ArrowRight")
    expect(settled(page)).to_contain_text("from 10 to 12 lowers completed from 67.3%")
    expect(page.locator("#answer figcaption")).to_contain_text("the starting rules")
    expect(page.locator(".control.changed")).to_have_count(1)
    picture(page, "changed")

    page.get_by_role("button", name="Tune").click()
    page.locator("#add-target [name=metric]").select_option("completed")
    page.get_by_label("from", exact=True).fill("79%")
    page.get_by_label("to", exact=True).fill("81%")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".verdict")).to_have_text("fail")
    page.locator("#add-vary").select_option("repair.mineral_chance")
    page.get_by_role("button", name="Add its range").click()
    expect(page.locator("#answer .lead")).to_contain_text("Set repair.mineral_chance to")
    picture(page, "tune")
    page.get_by_role("button", name="Apply these values").click()
    expect(page.locator(".verdict")).to_have_text("pass")
    shown = settled(page).inner_text()
    picture(page, "applied")

    rules = downloaded(page, "Rules file", tmp_path)
    table = starbalance("run", "repair", "--rules", rules, "--format", "csv")
    assert downloaded(page, "CSV", tmp_path).read_text() == table
    completed = json.loads(starbalance("run", "repair", "--rules", rules, "--format", "json"))
    share = completed["summary"][0]["mean"]
    assert 0.78 < share < 0.82 and f"to {share:.1%}" in shown

    expect(page).to_have_url(re.compile(r"set\.repair\.mineral_chance="))
    page.reload()
    expect(settled(page)).to_have_text(shown)
    page.get_by_role("button", name="Reset all").click()
    expect(settled(page)).to_contain_text("is 67.3%")


def test_a_scenario_and_its_downloads_and_command_agree(page, url, home, hostile, tmp_path):
    page.goto(url)
    page.get_by_label("Study").select_option("tow.toml")
    expect(page.locator(".verdict")).to_have_text("pass")
    page.get_by_label("Starting rules").select_option("house.toml")
    expect(page.locator(".verdict")).to_have_text("fail")
    expect(page.locator("#title")).to_have_text(hostile)
    page.get_by_label("Search").fill("cost factor")
    page.locator('[id="value-towing.cost_factor"]').fill("4")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_have_text("pass")
    settled(page)
    picture(page, "line")

    table = downloaded(page, "CSV", tmp_path).read_text()
    rules, scenario = (downloaded(page, name, tmp_path) for name in ("Rules file", "Scenario"))
    assert "duel.base_damage = 30" in rules.read_text()
    page.get_by_role("button", name="Copy command").click()
    expect(page.locator("#command")).to_be_visible()
    command = shlex.split(page.locator("#command").inner_text())[1:]
    for words in (["run", "tow.toml", "--rules", rules], ["run", scenario], command):
        assert starbalance(*words, "--format", "csv", cwd=home) == table
    starbalance("check", scenario)
    assert "<svg" in downloaded(page, "Report", tmp_path).read_text()
    assert page.title() == "tow.toml · starbalance"


def test_sweeps_what_matters_and_a_replay(page, url):
    page.goto(f"{url}?study=repair&set.damage=80&seeds=500")
    caption = page.locator("#answer figcaption b").first
    page.get_by_role("button", name="Sweep system").click()
    expect(caption).to_have_text("repair: percent_repaired by system")
    page.locator("#metric").select_option("hours")
    settled(page)
    picture(page, "bars")
    page.get_by_role("button", name="Sweep engineer_skill").click()
    expect(caption).to_have_text("repair: hours by system and engineer_skill")
    settled(page)
    picture(page, "heat-map")
    page.get_by_role("button", name="Stop sweeping system").click()
    expect(caption).to_have_text("repair: hours by engineer_skill")
    settled(page)
    picture(page, "sweep")

    page.get_by_role("button", name="Replay the best").click()
    expect(page.locator("#answer")).to_contain_text("The engineer has repaired 80 points")
    picture(page, "replay")
    page.goto(f"{url}?study=towing&view=matters")
    expect(page.locator("#answer .lead")).to_contain_text("cost depends most on")
    picture(page, "matters")


def test_an_error_shows_beside_its_control(page, url):
    page.goto(f"{url}?study=repair")
    settled(page)
    damage = page.locator("#value-damage")
    damage.fill("101")
    damage.press("Enter")
    expect(page.locator("#error-damage")).to_contain_text("from 0 to 100, not 101")
    expect(damage).to_have_attribute("aria-invalid", "true")
    expect(page.locator("#answer")).to_have_class("stale")
    picture(page, "error")
    page.get_by_role("button", name="Reset damage").press("Enter")
    settled(page)
    expect(page.locator(".error:visible")).to_have_count(0)
    page.goto(f"{url}?study=repair&set.repair.mineral_amount.low=11")
    expect(page.locator('[id="error-repair.mineral_amount.low"]')).to_be_visible()
    page.goto(f"{url}?study=gone.toml")
    expect(page.locator("#error")).to_contain_text("no file `gone.toml`")


def test_estimates_sharpen_and_a_superseded_job_is_cancelled(page, url):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{url}?study=campaign&seeds=1e6")
    expect(page.locator("#status")).to_contain_text("An estimate from 960 of 1,000,000 seeds")
    picture(page, "campaign-dark")
    with page.expect_event("requestfailed"):
        page.get_by_label("Study").select_option("duel")
    settled(page)
    page.set_viewport_size({"width": 375, "height": 1300})
    picture(page, "phone")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_page_asks_for_the_token(browser, home):
    with serving(home, env={"STARBALANCE_TOKEN": "a-token-of-some-length"}) as (url, _):
        page = browser.new_page()
        page.goto(url)
        page.get_by_label("needs its token").fill("a-token-of-some-length")
        page.keyboard.press("Enter")
        expect(settled(page)).to_contain_text("percent_repaired")
        page.close()


LINE = """
constant("game.a", { default = 1, min = -50, max = 50 })
constant("game.b", { default = 1, min = -50, max = 50 })
input("level", { default = 1, min = 0, max = 9 })
metric("score")
function play(p, dice)
    dice.chance(p.game.a)
    return { score = p.game.a + p.game.b * p.level }
end
"""
BAND = "[[target]]\nmetric = 'score'\nwhere.level = 1\nmin = 9.9\nmax = 10.1\n"


@pytest.fixture
def line(browser, tmp_path):
    """Opens a scenario of a game whose score is exactly a + b × level."""
    home = tmp_path / "home"
    home.mkdir()
    (home / "line.luau").write_text(LINE)
    with serving(home) as (url, _), browser.new_page() as page:

        def opened(scenario, query="", **rules):
            for name, text in {"line": "model = 'line.luau'\n" + scenario, **rules}.items():
                (home / f"{name}.toml").write_text(text)
            page.goto(f"{url}?study=line.toml&seeds=50{query}")
            return page

        yield opened


def test_a_download_is_the_users_own_file_with_the_moved_value(line, tmp_path):
    ours = "# Ours\nfuel.price = 1200\n\n[game]\na = 30 # Why\nb = 2\n"
    page = line("", "&set.game.b=4", rules=ours)
    expect(settled(page)).to_contain_text("from 32 to 34")
    expect(page.locator("#notes")).to_contain_text("line.luau:7: a chance of 30 is certain")
    picture(page, "own-rules")
    rules = downloaded(page, "Rules file", tmp_path)
    assert (rules.name, rules.read_text()) == ("rules.toml", ours.replace("b = 2", "b = 4"))

    page.get_by_label("Starting rules").select_option(label="as shipped")
    expect(settled(page)).to_contain_text("from 2 to 5")
    assert downloaded(page, "Rules file", tmp_path).name == "rules-2.toml"

    page = line("rules = 'own.toml'\nset.game.a = 0", "&set.game.b=4", own="game.b = 7 # Own\n")
    expect(settled(page)).to_contain_text("from 7 to 4")
    rules = downloaded(page, "Rules file", tmp_path)
    assert (rules.name, rules.read_text()) == ("own.toml", "game.b = 4 # Own\n")


def test_tune_tells_of_a_shape_that_it_breaks_and_searches_the_range_shown(line):
    shape = "[[target]]\nmetric = 'score'\nrises_with = 'level'\n"
    scenario = f"set.game.a = 15\nsweep.level = [1, 2, 3]\nvary.game.b = '-9:9'\n{BAND}{shape}"
    page = line(scenario, "&view=tune")
    expect(page.locator("#answer .lead")).to_contain_text("but break this: mean score rises with")
    expect(page.locator("#apply")).to_have_text("Apply the closest values")
    picture(page, "broken-shape")
    page.locator("#add-vary").select_option("game.b")
    page.get_by_role("button", name="Add its range").click()
    expect(page.get_by_label("game.b within")).to_have_value("-50:50")
    expect(page.locator("#answer td").filter(has_text="-50:50")).to_be_visible()


@pytest.mark.parametrize(
    ("scenario", "query"),
    [
        ("sweep.game.b = [1, 9]", "&vary.game.b=0:20"),
        ("samples = 8\nvary.game.b = '0:20'", "&vary.game.b=0:20"),
    ],
)
def test_tune_and_its_verdicts_hold_a_swept_or_sampled_range_at_one_value(line, scenario, query):
    page = line(f"rules = 'own.toml'\n{scenario}\n{BAND}", f"&view=tune{query}", own="game.b = 9")
    expect(page.locator("#answer .lead")).to_contain_text("Keep game.b = 9")
    expect(page.locator(".verdict")).to_have_text("pass")
    expect(page.locator("#status")).to_contain_text("at game.b = 9")
    page.get_by_role("button", name="Apply these values").click()
    expect(settled(page)).to_contain_text("is 10")
    expect(page.locator(".verdict")).to_have_text("pass")


def test_the_manuals_nginx_set_up_works(browser, home, tmp_path):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    assert nginx, "this test needs nginx"
    location = (ROOT / "docs" / "workbench.md").read_text().split("```nginx")[1].split("```")[0]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    with serving(home, env={"STARBALANCE_TOKEN": "a-token-of-some-length"}) as (url, _):
        (tmp_path / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{ listen 127.0.0.1:{port}; {location.replace("http://127.0.0.1:7827/", url)} }} }}"""
        )
        line = [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
        with subprocess.Popen(line) as proxy, browser.new_page() as page:
            try:
                while proxy.poll() is None and not (tmp_path / "nginx.pid").exists():
                    time.sleep(0.02)
                page.goto(f"http://127.0.0.1:{port}/balance/")
                page.get_by_label("needs its token").fill("a-token-of-some-length")
                page.keyboard.press("Enter")
                expect(settled(page)).to_contain_text("percent_repaired")
            finally:
                proxy.kill()
