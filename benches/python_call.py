"""Prints what a call from Python costs beyond its runs. Install the package first."""

from functools import partial
from statistics import median

import starbalance as sb
from timing import seconds


def summary(model: str) -> object:
    return sb.run(model, seeds=1).summary


if __name__ == "__main__":
    for model in ["duel", "repair", "campaign"]:
        taken = median(seconds(partial(summary, model)) for _ in range(1000))
        print(f"{model}: {1e3 * taken:.2f} ms for one run and its `.summary`")
