import shutil

import pytest
from playwright.sync_api import sync_playwright
from program import starbalance

HOSTILE = '</title></svg><script>document.title=1</script><img src=x> & ]]> "it\'s"'
SCENARIOS = {
    "tow": f"""
        title = '''{HOSTILE} tow'''
        model = "towing"
        seeds = 50
        set.distance = 125
        sweep.engine_class = "1:5"

        [[target]]
        title = '''{HOSTILE} target'''
        metric = "cost"
        where.engine_class = 5
        min = 95000
        max = 105000

        [[target]]
        title = "Even the slowest engines that a beginner can buy are towed home within two days"
        metric = "days"
        max = 2

        [[target]]
        title = "A beginner pays at most twice as much"
        metric = "cost"
        across = "engine_class"
        max_ratio = 2
        known = '''{HOSTILE} reason'''
    """,
    "far #1 & 50%": """
        title = "Does distance matter?"
        model = "towing"
        seeds = 50
        sweep.distance = "50:200:50"

        [[target]]
        title = "A longer tow costs more"
        metric = "cost"
        rises_with = "distance"
    """,
}


@pytest.fixture(scope="session")
def hostile():
    """Markup that the scenarios of `checked` carry in a title, a target and a reason."""
    return HOSTILE


@pytest.fixture(scope="session")
def checked(tmp_path_factory):
    """A check's folder with two passes, a failure, a known miss, a baseline and --assumed."""
    home = tmp_path_factory.mktemp("check")
    (home / "scenarios").mkdir()
    for name, text in SCENARIOS.items():
        (home / "scenarios" / f"{name}.toml").write_text(text)
    (home / "old.toml").write_text("towing.cost_factor = 10\n")
    check = ["check", "scenarios", "--budget", "20000"]
    starbalance(*check, *["--rules", "old.toml", "--out", "old"], status=1, cwd=home)
    starbalance(
        *check, *["--baseline", "old", "--assumed", "30%", "--out", "new"], status=1, cwd=home
    )
    return home / "new"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        browser.close()
