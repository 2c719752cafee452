"""Every kind of report in Chromium: on a desk and on a phone, light and dark.

Set STARBALANCE_SCREENSHOTS to a folder to keep a picture of each page.
"""

import functools
import itertools
import os
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import pytest
from program import PROGRAM, starbalance

MEASURE = Path(__file__).with_name("measure.js").read_text()
COMMANDS = {
    "point": "run repair --seeds 300",
    "line": "run repair --sweep engineer_skill=0:250:25 --seeds 100",
    "heat_map_words": "run repair --sweep engineer_skill=0:250:25 --sweep system=all --seeds 30",
    "bars": "run barter --sweep strategy=all --seeds 100",
    "heat_map": "run repair --sweep engineer_skill=0:250:25 --sweep damage=10:90:10 --seeds 20",
    "three_axes": "run repair --sweep engineer_skill=0:250:50 --sweep damage=20,50,80"
    " --sweep system=all --seeds 10",
    "four_axes": "run repair --sweep engineer_skill=0:250:125 --sweep damage=20,50,80"
    " --sweep system=hull,engines,missiles --sweep repair.mineral_chance=0.05,0.2 --seeds 10",
    "samples": "run repair --vary damage=10:90 --vary engineer_skill --samples 64 --seeds 20",
    "timeline": "run weather --seeds 100",
    "timelines": "run weather --sweep race=all --seeds 50",
    "compare": "compare repair --change repair.mineral_chance=0.2 --seeds 500",
    "compare_sweep": "compare repair --change repair.mineral_chance=0.2"
    " --sweep engineer_skill=0:250:50 --seeds 200",
    "ranking": "compare repair --over system --over repair.mineral_chance_drop=0,0.005,0.01,0.015"
    " --seeds 100",
    "ranking_words": "compare barter --over strategy --over economy --over mood --seeds 50",
    "sensitivity": "sensitivity repair --vary damage=10:90 --vary engineer_skill=0:250"
    " --vary repair.mineral_chance_drop=0:0.01 --budget 20000",
    "screening": "sensitivity repair --budget 40000",
    "tune": "tune towing --set engine_class=5 --set distance=125 --vary towing.cost_factor=1:20"
    " --target cost.mean=140000:160000 --budget 40000",
}
CHECK_PAGES = {"check": "index.html", "check_scenario": "tow/report.html"}
VIEWS = list(itertools.product([*COMMANDS, *CHECK_PAGES], [1200, 375], ["light", "dark"]))
SMALLEST_TEXT = 9  # Pixels on screen.
LEAST_CONTRAST = 4.5  # WCAG 2, level AA.
SLACK = 1  # Pixels by which boxes may cross.


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(offline=True)


@pytest.fixture(scope="module")
def report(tmp_path_factory, checked):
    @functools.cache
    def written(kind):
        if kind in CHECK_PAGES:
            return checked / CHECK_PAGES[kind]
        folder = tmp_path_factory.mktemp(kind)
        starbalance(*COMMANDS[kind].split(), "--out", folder)
        return folder / "report.html"

    return written


def ink(label):
    """A label's box without the blank that a font leaves above and below its letters."""
    left, top, right, bottom = label["box"]
    blank = 0.15 * label["size"]
    if label["upright"]:
        return left, top + blank, right, bottom - blank
    return left + blank, top, right - blank, bottom


def is_clipped(label):
    box, frame = ink(label), label["frame"]
    return any(frame[i] - box[i] > SLACK or box[i + 2] - frame[i + 2] > SLACK for i in (0, 1))


def overlap(one, other):
    a, b = ink(one), ink(other)
    return all(min(a[i + 2], b[i + 2]) - max(a[i], b[i]) > SLACK for i in (0, 1))


def faults(measured):
    for _, labels in itertools.groupby(measured["labels"], lambda label: label["chart"]):
        for one, other in itertools.combinations(labels, 2):
            if overlap(one, other):
                yield f"{one['title']}: overlap: {one['text']!r} and {other['text']!r}"
    for label in filter(is_clipped, measured["labels"]):
        yield f"{label['title']}: clipped: {label['text']!r}"
    for text in measured["labels"] + measured["prose"]:
        if text["size"] < SMALLEST_TEXT:
            yield f"{text['title']}: {text['size']:.1f} px: {text['text']!r}"
        if text["contrast"] < LEAST_CONTRAST:
            yield f"{text['title']}: contrast {text['contrast']:.1f}: {text['text']!r}"


@pytest.mark.parametrize(("kind", "width", "theme"), VIEWS)
def test_a_report_is_readable(tab, report, kind, width, theme):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.emulate_media(color_scheme=theme)
    tab.goto(report(kind).as_uri())
    if folder := os.environ.get("STARBALANCE_SCREENSHOTS"):
        tab.screenshot(path=Path(folder) / f"{kind}-{width}-{theme}.png", full_page=True)

    measured = tab.evaluate(MEASURE)
    assert measured["charts"] == tab.locator("figure").count()
    assert measured["labels"]
    assert (measured["paper"] < 0.5) == (theme == "dark")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    found = list(faults(measured))
    assert not found, "\n".join(found)


@pytest.mark.parametrize("kind", [*COMMANDS, *CHECK_PAGES])
def test_a_report_stands_alone_and_opens_with_its_conclusion(tab, report, kind):
    address = report(kind).as_uri()
    requests, complaints = [], []

    def on_request(request):
        requests.append(request.url)

    # What the page's content policy blocks shows in the console.
    def on_console(message):
        complaints.append(message.text)

    tab.on("request", on_request)
    tab.on("console", on_console)
    tab.goto(address)
    tab.remove_listener("request", on_request)
    tab.remove_listener("console", on_console)

    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert complaints == []
    assert tab.locator("script, link, iframe, object, embed").count() == 0
    assert tab.locator("xpath=//*[@*[starts-with(name(), 'on')]]").count() == 0
    first = tab.locator("p.lead, figure, table").first
    assert first.get_attribute("class") == "lead"
    assert first.inner_text().strip()
    assert tab.locator("table").count() > 0


def test_the_measure_finds_each_kind_of_fault(tab):
    tab.set_content("""<main><figure><div aria-label="c"><svg width="300" height="200">
        <text x="10" y="20">under</text><text x="20" y="24">over</text>
        <text x="290" y="60">outside</text><text x="10" y="100" font-size="6">tiny</text>
        <rect y="120" width="100" height="30" fill="#222"/><text x="10" y="140">dim</text>
        <text x="10" y="180">fine</text></svg></div></figure></main>""")
    assert list(faults(tab.evaluate(MEASURE))) == [
        "c: overlap: 'under' and 'over'",
        "c: clipped: 'outside'",
        "c: 6.0 px: 'tiny'",
        "c: contrast 1.3: 'dim'",
    ]


def test_hostile_titles_stay_text(tab, report, hostile):
    for kind, places in (("check", ["target", "reason"]), ("check_scenario", ["tow"])):
        tab.goto(report(kind).as_uri())
        for place in places:
            assert f"{hostile} {place}" in tab.locator("main").inner_text()
        assert tab.locator("script, img[src=x]").count() == 0
    assert f"{hostile} tow" in tab.title()


def test_the_index_links_to_every_scenario(tab, checked):
    tab.goto((checked / "index.html").as_uri())
    links = tab.locator("a").evaluate_all("links => links.map(link => link.href)")
    files = {Path(unquote(urlparse(link).path)) for link in links}
    pages = set(checked.glob("*/report.html"))
    assert len(pages) == 2
    assert pages <= files
    assert [file for file in files if not file.is_file()] == []


def test_a_sweep_of_10000_points_gives_a_small_report(tmp_path):
    sweep = "run towing --sweep distance=1:100:1 --sweep credits=1000:100000:1000 --seeds 2"
    starbalance(*sweep.split(), "--raw", "none", "--out", tmp_path)
    assert (tmp_path / "summary.csv").read_text().count(",cost,") == 10_000
    assert (tmp_path / "report.html").stat().st_size < 5_000_000


def test_any_label_gives_a_result_and_can_be_read_in_the_svg(tmp_path):
    def run(labels):
        rows = "".join(f"{label},{place + 1}\n" for place, label in enumerate(labels))
        (tmp_path / "ships.csv").write_text("label,engine_class\n" + rows, encoding="utf-8")
        words = [PROGRAM, "run", "towing", "--points=ships.csv", "--seeds=9", "--out=out"]
        done = subprocess.run(words, check=True, capture_output=True, text=True, cwd=tmp_path)
        chart = ElementTree.parse(tmp_path / "out" / "charts" / "cost.svg")
        return done.stderr, [(text.text or "").strip() for text in chart.iterfind(".//{*}text")]

    notes, texts = run(["重巡洋艦", "a\uffffb"])
    assert "PNG charts show boxes" in notes and {"重巡洋艦", "a\ufffdb"} <= set(texts)
    notes, texts = run(["Крейсер", "é"])
    assert "PNG" not in notes and texts == []
