"""A game as a program. Try: starbalance run "program:python3 examples/program/fishing.py" """

import json
import random
import sys
from typing import Any

DECLARATION = {
    "protocol": 1,
    "about": "An angler casts until the bait is gone.",
    "parameters": {
        "bait": {"default": 10, "min": 1, "max": 100, "whole": True, "unit": "worms"},
        "fish.bite_chance": {"default": 0.3, "min": 0, "max": 1, "unit": "chance"},
    },
    "metrics": {
        "caught": {"type": "count", "unit": "fish", "better": "higher"},
        "heaviest": {"unit": "kg", "better": "higher", "nullable": True},
    },
}


def play(parameters: dict[str, Any], seed: int) -> tuple[dict[str, Any], list[str]]:
    # All luck comes from the seed, and a cast takes the same draws whether or not a fish bites.
    dice = random.Random(seed)
    casts = [(dice.random(), dice.uniform(0.2, 3)) for _ in range(parameters["bait"])]
    weights = [weight for bite, weight in casts if bite < parameters["fish.bite_chance"]]
    events = [f"A fish of {weight:.1f} kg bites." for weight in weights] or ["Nothing bites."]
    return {"caught": len(weights), "heaviest": max(weights, default=None)}, events


print(json.dumps(DECLARATION), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    for seed in request["seeds"]:
        metrics, events = play(request["parameters"], seed)
        reply = {"seed": seed, "metrics": metrics, "events": events if request["log"] else []}
        print(json.dumps(reply), flush=True)
