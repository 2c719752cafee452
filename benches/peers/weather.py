"""A crew of six sits out the weather, hour by hour.

Each member has a byte of one word for health, and of another for hours of rest, so that a run
allocates nothing and all six rest at once. A set of members is a word with 1 in their bytes, and
a berth is the place of its byte in bits.
"""

from itertools import accumulate

import numpy as np

from .dice import Draw, State
from .styles import Given, Peer, Row, Run, Settings, inlined

STORM_CHANCE = {"none": 0, "calm": 0.2, "moderate": 0.4, "violent": 0.6, "very_violent": 0.85}
DURABILITY = {"human": 6, "velox": 8, "thrynn": 6, "elowan": 2, "android": 10}
# The storms that injure: electrical, thunder, earthquake, hail and wind. Weights are out of 99.
WEIGHTS = {"cold": (16, 15, 0, 15, 38), "warm": (16, 15, 0, 0, 15), "hot": (26, 25, 48, 0, 0)}
LEAST_BASE = np.array([100, 50, 100, 30, 40])
BASES = np.array([200, 120, 250, 80, 100]) - LEAST_BASE + 1
EARTHQUAKE, HARMLESS = 2, 5

ALL = 0x010101010101
CAPTAIN, DOCTOR, NOBODY = 0, 40, 48
FULL, AWAKE = 100, 11


def weather_numbers(settings: Settings) -> list[float]:
    quake = 0.05 if settings.get("gravity", 1) > 2 else 0
    storm = (1 - quake) * STORM_CHANCE[settings.get("climate", "violent")]
    chances = [storm * weight / 99 for weight in WEIGHTS[settings.get("temperature", "warm")]]
    chances[EARTHQUAKE] += quake
    exposure = 10 / settings.get("terrain_efficiency", 14) / 0.5
    scale = exposure / DURABILITY[settings.get("race", "human")]
    skills = settings.get("doctor_skill", 0), settings.get("crew_skill", 0)
    return [*accumulate(chances), settings.get("hours", 48), scale, *skills]


@inlined
def pattern_at(roll: float, given: Given) -> int:
    passed = int(roll >= given[0]) + int(roll >= given[1]) + int(roll >= given[2])
    return passed + int(roll >= given[3]) + int(roll >= given[4])


@inlined
def at_least(word: int, value: int) -> int:
    return ((word + (128 - value) * ALL) >> 7) & ALL


@inlined
def byte(word: int, berth: int) -> int:
    return (word >> berth) & 0xFF


@inlined
def pick(members: int, roll: float) -> int:
    """The berth of one of the members, each as likely."""
    counted = members * ALL
    later = at_least(counted, int(roll * byte(counted, DOCTOR)) + 1)
    return NOBODY - 8 * byte(later * ALL, DOCTOR)


@inlined
def successor(awake: int, doctor_is_best: bool) -> int:
    if doctor_is_best and byte(awake, DOCTOR):
        return DOCTOR
    return pick(awake, 0.0)


@inlined
def worst_hurt(health: int, hurt: int) -> int:
    ranked, worst = health | ((hurt ^ ALL) << 7), 0xFFFF
    for berth in range(0, NOBODY, 8):
        worst = min(worst, byte(ranked, berth) << 8 | berth)
    return worst & 0xFF


@inlined
def rest(health: int, rested: int, hurt: int) -> tuple[int, int]:
    needed = 48 * ALL - 24 * at_least(health, 25) - 12 * at_least(health, 50)
    needed -= 6 * at_least(health, 75)
    rested += hurt
    due = ((rested + 128 * ALL - needed) >> 7) & hurt
    return health + due, rested & ~(due * 0xFF)


def weather_run(draw: Draw) -> Run:
    @inlined
    def run(state: State, given: Given) -> Row:
        scale, doctor_skill, crew_skill = given[6], int(given[7]), int(given[8])
        can_treat = 11 * max(doctor_skill, crew_skill) >= 1000
        health, rested, awake, captain, medic = FULL * ALL, 0, ALL, CAPTAIN, DOCTOR
        damage, injuries, storm_hours = 0, 0, 0
        state, roll = draw(state)
        pattern = pattern_at(roll, given)
        for _ in range(int(given[5])):
            if pattern != HARMLESS:
                storm_hours += 1
                state, roll = draw(state)
                if roll < 0.3:
                    exposed = at_least(health, 1)
                    for _ in range(1 + int(roll < 0.1)):
                        if not exposed:
                            break
                        state, who = draw(state)
                        state, force = draw(state)
                        berth = pick(exposed, who)
                        base = LEAST_BASE[pattern] + int(force * BASES[pattern])
                        harm = int(base * scale + 1e-9)
                        health -= min(harm, byte(health, berth)) << berth
                        exposed -= 1 << berth
                        damage, injuries = damage + harm, injuries + 1
                    if can_treat and at_least(health, AWAKE) != awake:
                        awake = at_least(health, AWAKE)
                        heir = successor(awake, doctor_skill > crew_skill)
                        captain = captain if byte(awake, captain) else heir
                        medic = medic if byte(awake, medic) else heir

            hurt = at_least(health, 1) - at_least(health, FULL)
            if hurt and not can_treat:
                health, rested = rest(health, rested, hurt)
            elif hurt:
                tenths = 10 * (doctor_skill if medic == DOCTOR else crew_skill)
                tenths += doctor_skill if captain == DOCTOR else crew_skill
                treatment = tenths * byte(health, medic) // 100_000
                patient = worst_hurt(health, hurt)
                health, rested = rest(health, rested, hurt)
                health += min(treatment, FULL - byte(health, patient)) << patient
                rested &= ~(at_least(health, FULL) * 0xFF)
                if at_least(health, AWAKE) != awake:
                    awake = at_least(health, AWAKE)
                    captain = medic = successor(awake, doctor_skill > crew_skill)

            state, roll = draw(state)
            if roll < 0.1:
                pattern = pattern_at(10 * roll, given)
        deaths = 6 - byte(at_least(health, 1) * ALL, DOCTOR)
        return float(damage), float(injuries), float(storm_hours), float(deaths)

    return run


WEATHER = Peer(("damage", "injuries", "storm_hours", "deaths"), weather_numbers, weather_run)
