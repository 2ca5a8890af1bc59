"""The values of an input, from literals or from a recipe.

A recipe is a NumPy expression, so a repro file can hold the very text that made the values.
Stored cases name these expressions: they never change within a recipe version.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from fuzzspec.model.case import Number, Recipe
from fuzzspec.model.dtypes import CARRIER, INEXACT, KIND, Array, extremes, float_format, rounded_to

SEEDS = 1 << 16
# Squares modulo a prime: noise in [0, 1) that owes nothing to NumPy's random streams.
NOISE = "(i + 46341) ** 2 % 2147483647 * 1103515245 % 2147483647 / 2147483647"

# `i` counts up from the seed and `u` is its noise. Plainest first.
RECIPES = {
    "counting": "i % 101 + 1",
    "descending": "9 - i % 101",
    "negative": "-(i % 101) - 1",
    "distinct": "(i * 37 + 3) % 101 - 50",
    "constant": "0 * i + i[:1] % 7 + 1",
    "zeros": "0 * i",
    "whole": "np.floor(u * 19) - 9",
    "ties": "np.floor(u * 3) - 1",
    "sparse": "(u > 0.8) * (i % 5 + 1)",
    "signs": "np.where(u < 0.5, -1, 1) * np.where(u * len(u) % len(u) ** 0.9 < 1, 2, 1)",
    "positive": "np.floor(u * 90) + 30",
    "floats": "u * 8 - 4",
    "near_one": "1 + (u - 0.5) / (len(u) + 1) ** 0.5",
    "below_zero": "-1 - u * 50",
    "offset": "{offset} + u * 4",
    "scales": "(u - 0.5) * 10.0 ** (i % 7 - 3)",
    "large": "np.array([{high}, {high} - 1, {half}], '{exact}')[(u * 3).astype(int)]",
    "limits": "np.array([{high}, {low}, {half}, 1, 0], '{exact}')[(u * 5).astype(int)]",
    "tiny": "(u - 0.3) * np.array([{normal} * 4, {normal} ** 0.5])[i[:1] % 2]",
    "halves": "np.floor(u * 16) / 2 - 3.5",
    "tenths": "np.array([10, 1, 3, 30, 2, 6, 7, 70, -10, -1, -3, 21])[(u * 12).astype(int)] / 10",
    "small": "np.where(i % 3, 1, -1) * {eps} ** (u * 2)",
    "wide": "np.where(i % 3, 1, -1) * {high} ** ({span})",
    "edges": "np.array({edges}, '{exact}')[(u * {count}).astype(int)]",
}
SPECIALS = ("zero", "nan", "inf", "-inf", "high", "low", "one", "-zero", "tiny")
_OFFSETS = {"float16": 200, "bfloat16": 60, "float32": 10**4, "complex64": 10**4}
MOST_SHORTENED = 4096
_TABLE_SIZE = SEEDS + (1 << 18)


def recipe_source(name: str, dtype: str) -> str:
    """An expression in `i` and `u` whose result casts to `dtype` without surprise."""
    low, high = extremes(dtype)
    floating = dtype in INEXACT
    edges = _edges(dtype)
    source = RECIPES[name].format(
        edges=f"[{', '.join(edges)}]",
        count=len(edges),
        eps=float_format(dtype).eps if floating else 1,
        span="u * 2 - 1" if floating else "u * 0.96",
        high=high,
        low=low,
        half=high / 2 if floating else high // 2,
        exact="float64" if floating else dtype,
        normal=float_format(dtype).smallest_normal if floating else 1,
        offset=_OFFSETS.get(dtype, 10**9 if floating else min(high * 3 // 4, 10**9)),
    )
    if KIND[dtype] == "c":
        imaginary = "x[::-1]" if name != "near_one" else "(x[::-1] - 1)"
        return f"(x := {source}) + 1j * {imaginary}"
    if floating or name in ("large", "limits", "edges"):
        return source
    whole = f"({source}).astype('int64')"
    return {"b": f"{whole} % 2", "u": f"abs({whole})"}.get(KIND[dtype], whole)


def _edges(dtype: str) -> list[str]:
    """Where a domain, a dtype or a narrower way to compute ends, as source."""
    low, high = extremes(dtype)
    # Each is the first whole number that some other dtype cannot hold.
    wholes = [2**power + 1 for power in (7, 8, 11, 15, 16, 24, 31, 32, 53)]
    if dtype not in INEXACT:
        sizes = [1, 2, 3, *wholes, high - 1, high]
        numbers = {0, low, *sizes, *(-size for size in sizes)}
        return [str(number) for number in sorted(numbers) if low <= number <= high]
    form = float_format(dtype)
    ends = [form.smallest_subnormal, form.smallest_normal, form.eps, high**0.5, high]
    steps = [
        0.0,
        0.5 - form.eps / 4,
        0.5,
        1 - form.eps / 2,
        1.0,
        1 + form.eps,
        2.0,
        1 / form.eps + 1,
    ]
    logs = [math.log(high) * share for share in (0.51, 0.999, 1.005)]
    floats = [x for x in (*steps, *ends, *logs, math.pi / 2, math.pi, *wholes) if x <= high]
    signed = [f"{sign}{size}" for size in (*map(float, floats), "np.inf") for sign in ("", "-")]
    return [*signed, "np.nan"] if KIND[dtype] == "f" else signed[:-2]


def special_value(name: str, dtype: str) -> float:
    low, high = extremes(dtype)
    if dtype in INEXACT:
        tiny = float_format(dtype).smallest_subnormal
        floats = {"nan": math.nan, "inf": math.inf, "-inf": -math.inf, "-zero": -0.0, "tiny": tiny}
        if name in floats:
            return floats[name]
    return {"high": high, "inf": high, "low": low, "-inf": low, "one": 1}.get(name, 0)


def flat_values(values: Recipe | tuple[Number, ...], count: int, dtype: str) -> Array:
    if not isinstance(values, Recipe):
        given = parsed_literals(values, dtype)
        if 0 < len(given) < count:  # np.resize would join the copies one by one.
            given = np.tile(given, count // len(given) + 1)
        return np.resize(given, count)
    if count == 0:
        return np.empty(0, CARRIER[dtype])
    stop = values.seed + count
    counter, noise = _tables(max(stop, _TABLE_SIZE))
    fill = _compiled(values.name, dtype)
    flat = rounded_to(fill(counter[values.seed : stop], noise[values.seed : stop]), dtype)
    for position, name in values.specials:
        flat[position % count] = special_value(name, dtype)
    return flat


def parsed_literals(values: tuple[Number, ...], dtype: str) -> Array:
    parse = complex if KIND[dtype] == "c" else float
    numbers = [parse(value) if isinstance(value, str) else value for value in values]
    return rounded_to(np.array(numbers, CARRIER[dtype]), dtype)


def literals_of(array: Array) -> tuple[Number, ...]:
    """The elements as JSON can hold them, and a few floats in their fewest digits."""
    if array.dtype.kind == "c":
        return tuple(str(value).strip("()") for value in array.flat)
    if array.dtype.kind == "f" and array.size <= MOST_SHORTENED:
        return tuple(float(str(x)) if np.isfinite(x) else str(x) for x in array.flat)
    numbers = array.ravel().tolist()
    for at in np.flatnonzero(~np.isfinite(array)):
        numbers[at] = str(numbers[at])
    return tuple(numbers)


@lru_cache(maxsize=2)
def _tables(size: int) -> tuple[Array, Array]:
    counter = np.arange(size)
    return counter, eval(NOISE, {"i": counter})


@cache
def _compiled(name: str, dtype: str) -> Callable[[Array, Array], Any]:
    return eval(f"lambda i, u: {recipe_source(name, dtype)}", {"np": np})
