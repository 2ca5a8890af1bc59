"""Learns from a few small calls what a declaration leaves unsaid, and finds its mistakes early."""

import contextlib
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, product
from typing import Any, NamedTuple

import numpy as np

from fuzzspec.errors import Unchecked, UsageError
from fuzzspec.model.dtypes import INEXACT, Array
from fuzzspec.model.limits import MOST_ELEMENTS
from fuzzspec.model.plain_text import first_line
from fuzzspec.model.wiring import Malformed
from fuzzspec.ops.parts import domains
from fuzzspec.ops.parts.contract import Conduct, Contract, Keywords
from fuzzspec.ops.parts.options import Ranks
from fuzzspec.ops.parts.patterns import ELLIPSIS, Axis, Patterns, Sample, name_of, shapes_with
from fuzzspec.oracles.backward import nodes_behind
from fuzzspec.oracles.compare import wrong_elements
from fuzzspec.oracles.estimate import exactly
from fuzzspec.oracles.references.bounding import Bounding, arithmetic_for
from fuzzspec.oracles.traced import Traced
from fuzzspec.own.reference import Reference, users_line

# Distinct lengths tell which axis of the result is which. Some references need even or equal ones.
LENGTHS = ((3, 5, 2, 7, 4, 6), (4, 6, 8, 2), (9, 4, 3), (12, 8, 6), (4,), (16,), (32,), (64,))
MOST_COMBINATIONS = 24  # Of options.


class Trial(NamedTuple):
    watcher: Bounding
    results: tuple[Traced, ...]


class Prober:
    def __init__(
        self,
        reference: Reference,
        patterns: Patterns,
        operands: Sequence[domains.Domain],
        keywords: Keywords,
        contract: Contract,
    ) -> None:
        self.reference, self.patterns, self.operands = reference, patterns, operands
        self.keywords, self.contract = keywords, contract
        floats = not INEXACT.isdisjoint(contract.dtypes)
        self.dtype = "float64" if floats else contract.dtypes[0]
        self._first_error: Exception | None = None

    def sample(self, ranks: Ranks, texts: tuple[str, ...]) -> Sample:
        if not self.keywords.declares(texts):
            raise Malformed("the op declares no such options")
        axes = self.patterns.axes_of(ranks)
        for lengths in self._candidates(axes):
            try:
                return Sample(lengths, self._plain(axes, lengths, texts)[0].shape)
            except UsageError:
                raise
            except Exception as error:
                self._first_error = self._first_error or error
        raise Malformed("the reference raises for these ranks and options")

    def learn(self) -> tuple[Conduct, list[str]]:
        """With the dtype of each result."""
        calls = list(self._calls())
        if not calls:
            error = self._first_error or ValueError("its declared sizes are past the limit")
            raise UsageError(
                f"the reference{users_line(error)} raises for every shape that was tried"
                f" ({type(error).__name__}: {first_line(str(error))}). If it needs particular"
                " lengths, give them in sizes."
            )
        kinds = {tuple(x.dtype.name for x in self._plain(*call)) for call in calls}
        if len({tuple(np.dtype(x).kind for x in kind) for kind in kinds}) > 1:
            raise UsageError("the number or the kind of its results depends on options or ranks.")
        trials = [trial for call in calls if (trial := self._compared(*call))]
        powers, looped = self._growth(*calls[0])
        reached = [set(nodes_behind(x.node for x in trial.results)) for trial in trials]
        constants = {
            at
            for trial, nodes in zip(trials, reached, strict=True)
            for at, x in enumerate(trial.watcher.operands)
            if x.inexact and id(x.node) not in nodes
        }
        conduct = Conduct(
            powers,
            looped,
            min((trial.watcher.narrowest for trial in trials), default="float64"),
            bool(trials) and all(trial.watcher.rounding < 2 for trial in trials),
            frozenset(constants),
        )
        return conduct, list(min(kinds))

    def _calls(self) -> Iterator[tuple[list[list[Axis]], Mapping[Axis, int], tuple[str, ...]]]:
        """One that the reference takes for each of the first few sets of options."""
        counts = sorted(self.patterns.leading_counts(self.contract.ranks), key=lambda n: n or 2.5)
        choices = product(*self.keywords.choices)
        for texts, _ in zip(choices, range(MOST_COMBINATIONS), strict=False):
            for axes in map(self.patterns.axes, counts):
                with contextlib.suppress(Malformed):
                    yield axes, self.sample(tuple(map(len, axes)), texts).lengths, texts
                    break

    def _candidates(self, axes: Sequence[Sequence[Axis]]) -> Iterator[dict[Axis, int]]:
        every = dict.fromkeys(axis for operand in axes for axis in operand)
        for series in map(cycle, LENGTHS):
            lengths = {x: x if isinstance(x, int) else self._fitted(x, next(series)) for x in every}
            if max(map(math.prod, shapes_with(axes, lengths))) <= MOST_ELEMENTS // 4:
                yield lengths

    def _fitted(self, name: str, length: int) -> int:
        if allowed := self.contract.sizes.get(name):
            return next((x for x in allowed if x >= length), allowed[-1])
        return length if name in (f"{ELLIPSIS}0", f"{ELLIPSIS}1") or name[0] != "." else 2

    def _arrays(self, axes: Sequence[Sequence[Axis]], lengths: Mapping[Axis, int]) -> list[Array]:
        noise, arrays = np.random.default_rng(0), []
        for shape, domain in zip(shapes_with(axes, lengths), self.operands, strict=True):
            low, high = (0.25, 1.75) if self.dtype in INEXACT else (1, 4)
            if isinstance(domain, domains.Between):
                low, high = max(domain.low, -1e30), min(domain.high, 1e30)
            elif isinstance(domain, domains.Position):
                low, high = 0, lengths[domain.axis]
            values = np.asarray(noise.uniform(low, high, shape))
            dtype = domain.steering_dtype or self.dtype
            arrays.append(np.asarray(values > 0.8 if dtype == "bool" else values.astype(dtype)))
        return arrays

    def _plain(self, axes: Any, lengths: Any, texts: tuple[str, ...]) -> list[Array]:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            results = self.reference.plain(
                self._arrays(axes, lengths), self.keywords.for_call(texts)
            )
        arrays = list(map(np.asarray, results))
        if not arrays or any(x.dtype.kind not in "biuf" for x in arrays):
            what = (
                ", ".join(str(getattr(x, "dtype", type(x).__name__)) for x in results) or "nothing"
            )
            raise UsageError(f"the reference returns {what}, and not arrays of real numbers.")
        return arrays

    def _traced(self, axes: Any, lengths: Any, texts: tuple[str, ...]) -> Trial | None:
        arithmetic = arithmetic_for(Conduct(), "float64", cancels=False, in_half=False)
        arrays = self._arrays(axes, lengths)
        watcher = Bounding([Traced(exactly(x, x.dtype.name), arithmetic) for x in arrays])
        quiet = warnings.catch_warnings(action="ignore")
        with contextlib.suppress(Unchecked), np.errstate(all="ignore"), quiet:
            return Trial(watcher, self.reference.bounded(watcher, self.keywords.for_call(texts)))
        return None

    def _compared(self, *call: Any) -> Trial | None:
        """The bounds rest on following the reference, so that has to give what NumPy gives."""
        trial = self._traced(*call)
        for traced, plain in zip(trial.results, self._plain(*call), strict=True) if trial else ():
            with np.errstate(all="ignore"):
                same = traced.shape == plain.shape and np.all(
                    ~wrong_elements(traced.estimate, plain)
                    | np.isclose(traced.estimate.value, plain, rtol=0.02, atol=0.02)
                )
            if not same:
                raise UsageError(
                    "the reference gives another result when fuzzspec follows it. It may be random,"
                    " or write through a view that reshape or transpose made."
                )
        return trial

    def _growth(
        self, axes: Any, lengths: Any, texts: tuple[str, ...]
    ) -> tuple[dict[str, int], frozenset[str]]:
        """From doubling each length, once it is long enough to outweigh the others."""
        powers, looped = {}, set()
        for name in (x for x in lengths if isinstance(x, str)):
            base = max(lengths[name], 4 * lengths[name] * (lengths[name] < 16))
            short, long = (self._traced(axes, {**lengths, name: n * base}, texts) for n in (1, 2))
            name = name_of(name)
            if short and long:
                ratio = max(long.watcher.largest, 1) / max(short.watcher.largest, 1)
                powers[name] = max(round(math.log2(ratio)), 1)
                if long.watcher.calls > short.watcher.calls + base // 2:
                    looped.add(name)
        return powers, frozenset(looped)
