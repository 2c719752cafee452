"""Five of the models in Numba, as an analyst would write them, to measure our speed against.

A `plain` peer draws from NumPy, keeps every run and summarises the table. A `tuned` one carries
its own xoshiro256++ in registers and keeps only sums, so it does less than starbalance does.
"""

from .barter import BARTER
from .dice import own_draw, state_of
from .duel import DUEL, duel_numbers
from .repair import REPAIR
from .styles import WIDTH, Job, Numbers, Settings
from .training import TRAINING
from .weather import WEATHER

__all__ = ["PEERS", "WIDTH", "Job", "Numbers", "Settings", "duel_numbers", "own_draw", "state_of"]

PEERS = {"duel": DUEL, "repair": REPAIR, "training": TRAINING, "weather": WEATHER, "barter": BARTER}
