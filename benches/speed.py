"""Prints the table against Numba in docs/performance.md. Run `cargo build --release` first.

Times are wall-clock ns a run: our whole process against the peers' warm calls, on as many threads
as Numba has. Each row gets the seeds that take us about half a second. `plain` keeps every run in
memory, so it gets at most two million; a smaller table fits the caches better, which favours it.
Exits 1 if a peer's mean disagrees with ours.
"""

import argparse
import csv
import io
import math
import subprocess
from functools import partial

from numba import get_num_threads
from peers import PEERS, Job, Settings
from timing import PROGRAM, best_seconds_in_turns, seconds

AIMED_SECONDS = 0.5
MOST_PLAIN_SEEDS = 2_000_000
CASES: dict[str, list[Settings]] = {
    "duel": [
        {},
        {"a_firepower": 12, "b_shields": 19, "a_hull": 700},
        {"a_hull": 1000, "b_hull": 1100, "a_luck": 50},
    ],
    "repair": [
        {},
        {"damage": 25, "engineer_skill": 30, "mineral_stock": 40},
        {"damage": 95, "engineer_skill": 250, "mineral_stock": 20},
    ],
    "training": [{}, {"candidates": 6}, {"race": "human", "skill": "medicine", "candidates": 3}],
    "weather": [
        {},
        {"climate": "very_violent", "temperature": "hot", "gravity": 3, "doctor_skill": 210},
        {"climate": "calm", "race": "elowan", "terrain_efficiency": 60, "hours": 168},
    ],
    "barter": [
        {},
        {"side": "sell", "strategy": "lowball", "lowball_offer": 0.7},
        {"strategy": "refuse_once", "mood": "green", "good": "specialty"},
    ],
}


def pairs(settings: Settings) -> list[str]:
    return [f"{name}={value}" for name, value in settings.items()]


def starbalance(model: str, settings: Settings, threads: int, seeds: int) -> str:
    options = [f"--seeds={seeds}", f"--threads={threads}", "--format=csv"]
    options += [f"--set={pair}" for pair in pairs(settings)]
    return subprocess.check_output([PROGRAM, "run", model, *options], text=True)


def aimed_seeds(model: str, settings: Settings, threads: int) -> int:
    seeds = 100_000
    while (taken := seconds(partial(starbalance, model, settings, threads, seeds))) < 0.1:
        seeds *= 4
    return int(seeds * AIMED_SECONDS / taken)


def check_means(model: str, settings: Settings, summary: str, job: Job, seeds: int) -> None:
    """Exits unless the peer, over `seeds` seeds, agrees with our summary of at least as many."""
    peer = PEERS[model]
    ours = {row["metric"]: row for row in csv.DictReader(io.StringIO(summary))}
    for metric, theirs in zip(peer.metrics, job(seeds, peer.given(settings)), strict=True):
        mean, sd = float(ours[metric]["mean"]), float(ours[metric]["sd"])
        flag = peer.only_if.get(metric)
        count = seeds * float(ours[flag]["mean"]) if flag else seeds
        if not abs(theirs - mean) <= 7 * sd / math.sqrt(count) + 5 / count:
            raise SystemExit(f"{model} {settings}: the peer's {metric} is {theirs}, ours {mean}")


def print_case(model: str, settings: Settings, tuned_job: Job, plain_job: Job) -> None:
    threads = get_num_threads()
    seeds = aimed_seeds(model, settings, threads)
    plain_seeds = min(seeds, MOST_PLAIN_SEEDS)
    summary = starbalance(model, settings, threads, seeds)
    check_means(model, settings, summary, tuned_job, seeds)
    check_means(model, settings, summary, plain_job, plain_seeds)

    given, alone_seeds = PEERS[model].given(settings), seeds // threads
    best = best_seconds_in_turns(
        [
            partial(starbalance, model, settings, threads, seeds),
            partial(tuned_job, seeds, given),
            partial(plain_job, plain_seeds, given),
            partial(starbalance, model, settings, 1, alone_seeds),
        ]
    )
    counts = seeds, seeds, plain_seeds, alone_seeds
    ours, tuned, plain, alone = (1e9 * time / n for time, n in zip(best, counts, strict=True))
    cells = [model, ", ".join(pairs(settings)) or "defaults"]
    cells += [f"{time:.1f} ns" for time in (ours, tuned, plain)]
    cells += [f"{time / ours:.2f}" for time in (tuned, plain, alone)]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"of {', '.join(CASES)} [all]")
    models = parser.parse_args().models or list(CASES)
    if unknown := [model for model in models if model not in CASES]:
        parser.error(f"no peer for {', '.join(unknown)}: choose from {', '.join(CASES)}")
    if not PROGRAM.exists():
        parser.error(f"{PROGRAM} is missing: run `cargo build --release`")
    print("| Model | Setting | Ours | Tuned | Plain | × tuned | × plain | × one thread |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for model in models:
        jobs = PEERS[model].tuned(), PEERS[model].plain()
        for settings in CASES[model]:
            print_case(model, settings, *jobs)


if __name__ == "__main__":
    main()
