"""Prints the figures of `serve` in docs/performance.md. Needs Linux, and Chromium on PATH.

Exits 1 if a client under load gets anything but the right answer or a clear refusal.
"""

import argparse
import http.client
import json
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright
from timing import PROGRAM

# From the slider's event to the frame after the chart of so many runs is in the page.
DRAG = """async ([name, runs]) => {
  const slider = document.querySelector(`[aria-label="${name} slider"]`);
  const answer = document.getElementById("answer");
  const times = [];
  for (let move = 0; move < 20; move++) {
    const start = performance.now();
    await new Promise((shown) => {
      const watcher = new MutationObserver(() => {
        if (!answer.textContent.includes(`Runs: ${runs} `)) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(shown));
      });
      watcher.observe(answer, { childList: true });
      slider.stepUp();
      slider.dispatchEvent(new Event("input"));
    });
    times.push(performance.now() - start);
    await new Promise((rested) => setTimeout(rested, 50));
  }
  return times;
}"""
SLIDERS = [
    ("repair", "damage", "10,000"),
    ("training", "training.daily_cost", "10,000"),
    ("towing", "towing.cost_factor", "10,000"),
    ("barter", "guess_error", "10,000"),
    ("duel", "a_hull", "10,000"),
    ("weather", "hours", "10,000"),
    ("combat", "navigator_skill", "10,000"),
    ("campaign", "fuel.price", "160"),
]
CLIENTS = 50
GOOD = [
    ({"model": "duel", "seeds": 5000}, "run duel --seeds 5000"),
    ({"model": "repair", "sweep": {"system": "all"}}, "run repair --sweep system=all"),
    ({"model": "campaign", "seeds": 20}, "run campaign --seeds 20"),
    ({"model": "towing", "seeds": 1e6}, "run towing --seeds 1e6"),
]
BAD = ["{", '{"model": "none"}', '{"model": "duel", "seeds": 1e14}', "[" * 100_000]
ABANDONED = '{"model": "campaign", "seeds": 1e6}'


def sliders(url: str) -> None:
    print("| Model | Runs in the chart | Median | Slowest of 20 |\n| --- | ---: | ---: | ---: |")
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        page = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu"]
        ).new_page()
        for model, name, runs in SLIDERS:
            page.goto(f"{url}?study={model}")
            page.wait_for_selector("#answer svg")
            times = page.evaluate(DRAG, [name, runs])
            print(f"| {model} | {runs} | {median(times):.0f} ms | {max(times):.0f} ms |")


def client(url: str, number: int, answers: list[bytes], until: float) -> Counter[str]:
    luck, seen = random.Random(number), Counter[str]()
    while time.monotonic() < until:
        kind = luck.choices(["good", "bad", "left"], [7, 2, 1])[0]
        which = luck.randrange(len(GOOD))
        body = {"good": json.dumps(GOOD[which][0]), "bad": BAD[which], "left": ABANDONED}[kind]
        connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
        connection.request("POST", "/api/run", body, {"Content-Type": "application/json"})
        if kind == "left":
            time.sleep(luck.random() / 5)
            seen["left early"] += 1
        else:
            response = connection.getresponse()
            status, text = response.status, response.read()
            if (kind, status, text) == ("good", 200, answers[which]):
                seen["right answers"] += 1
            elif (
                status in ([400, 422, 503] if kind == "bad" else [503])
                and json.loads(text)["error"]
            ):
                seen[f"refused with {status}"] += 1
            else:
                raise SystemExit(f"{body[:80]} got {status}: {text[:200]!r}")
        connection.close()
    return seen


def load(url: str, process: int, seconds: int) -> None:
    lines = [[str(PROGRAM), *line.split(), "--format=json"] for _, line in GOOD]
    answers = [subprocess.check_output(line) for line in lines]
    until, memory = time.monotonic() + seconds, []
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, url, number, answers, until) for number in range(CLIENTS)]
        for _ in range(6):
            time.sleep(seconds / 6)
            pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
            memory.append(f"{pages * 4096 / 1e6:.0f}")
        seen = sum((each.result() for each in clients), Counter[str]())
    print(f"\n{CLIENTS} clients for {seconds} s: {dict(sorted(seen.items()))}")
    print(f"Memory at each sixth of that: {', '.join(memory)} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="of load [60]")
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder:
        line = [str(PROGRAM), "serve", folder, "--port=0"]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as service:
            try:
                assert service.stdout
                address = service.stdout.readline().strip()
                sliders(address)
                load(address, service.pid, seconds)
            finally:
                service.kill()
