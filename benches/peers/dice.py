"""Uniform draws from 0 to 1: by xoshiro256++, whose state is passed along, or by NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, uint64

State = tuple[Any, Any, Any, Any]
Draw = Callable[[State], tuple[State, float]]


@njit(inline="always")
def mix(word: Any) -> Any:
    word = (word ^ (word >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> uint64(27))) * uint64(0x94D049BB133111EB)
    return word ^ (word >> uint64(31))


@njit(inline="always")
def state_of(seed: int) -> State:
    step = uint64(0x9E3779B97F4A7C15)
    first = uint64(4 * seed + 1) * step
    return mix(first), mix(first + step), mix(first + step + step), mix(first + uint64(3) * step)


@njit(inline="always")
def rotated(word: Any, bits: int) -> Any:
    return (word << uint64(bits)) | (word >> uint64(64 - bits))


@njit(inline="always")
def own_draw(state: State) -> tuple[State, float]:
    a, b, c, d = state
    share = np.int64((rotated(a + d, 23) + a) >> uint64(11)) * 2.0**-53
    return (a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << uint64(17)), rotated(b ^ d, 45)), float(share)


@njit(inline="always")
def library_draw(state: State) -> tuple[State, float]:
    return state, np.random.random()
