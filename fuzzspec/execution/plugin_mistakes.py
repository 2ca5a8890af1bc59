"""Tells a mistake in a plugin's `Target`, or a function that a release lacks, from a bug."""

import difflib
import inspect
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fuzzspec.errors import TargetMistake, UsageError
from fuzzspec.execution.prepared import PreparedProgram
from fuzzspec.model.dtypes import CARRIER
from fuzzspec.ops import OPS
from fuzzspec.targets.base import Target
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.worker.fuzzspec_calls import pack
from fuzzspec.worker.host import START_SECONDS
from fuzzspec.worker.replies import Raised, Reply

_NO_FUNCTION = re.compile(r"AttributeError: module '?([\w.]+)'? has no attribute '?(\w+)")
_NO_KEYWORD = re.compile(r"TypeError: .*unexpected keyword argument '(\w+)'")
_ARGUMENT_COUNT = re.compile(r"TypeError: .*(missing \d+ required|takes .* positional arg)")


def missing_function(raised: Raised) -> str:
    match = _NO_FUNCTION.match(raised.error) if raised.in_source else None
    return f"{match[1]}.{match[2]}" if match else ""


def require_no_mistake(program: PreparedProgram, raised: Raised, refused: bool) -> None:
    """A chain gets the benefit of the doubt, until it has been shrunk to the step at fault."""
    target, op = program.target, program.case.op
    if not target.is_plugin:
        return
    single, error = len(program.case.steps) == 1, raised.error.partition("\n")[0]
    methods = [f"spell_{op}", f"spell_{OPS[op].family}", "spell"]
    own = next((name for name in methods if _defines(target, name)), "")
    problem = ""
    if raised.in_source and error.startswith(("NameError", "SyntaxError", "IndentationError")):
        problem = f"the source that it writes for {', '.join(s.op for s in program.case.steps)}"
    elif missing := missing_function(raised):  # One of NumPy's names may just be newer.
        if missing.rpartition(".")[2] not in (*OPS, "copy"):
            problem = f"the source that {f'its {own}' if single and own else 'it'} writes"
    elif single and own and _is_miswritten(raised, program):
        problem = f"the source that its {own} writes"
    elif single and not refused and (misnamed := _misnamed_method(target, op)):
        problem = f"it has {misnamed} and no spell_{op}, and the usual spelling"
    if problem:
        raise _mistake(target, f"{problem} raises {error}")


def require_round_trip(target: Target, run: Callable[[Any, float], Iterator[Reply]]) -> None:
    dtype = target.dtypes[0]
    source = ("", "def run(a): return [a]", (target.loader(dtype),), target.reader({dtype}))
    for reply in list(run([(source, [pack(np.ones(2, CARRIER[dtype]))], [])], START_SECONDS)):
        if isinstance(reply, Raised):
            raise _mistake(target, f"its load or its read raises {target.headline(reply.error)}")


@contextmanager
def blaming_the_plugin(spec: TargetSpec) -> Iterator[None]:
    """An exception from a plugin's own code is no fault of fuzzspec's."""
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        target = target_for(spec) if spec.name != "kernel" else None
        if target and target.is_plugin:
            path = inspect.getfile(type(target))
            for frame in reversed(traceback.extract_tb(error.__traceback__)):
                if frame.filename == path:
                    what = f"{type(error).__name__}: {error}"
                    place = f"{frame.name}, at line {frame.lineno} of {path},"
                    raise _mistake(target, f"{place} raises {what}") from None
        raise


def _is_miswritten(raised: Raised, program: PreparedProgram) -> bool:
    if keyword := _NO_KEYWORD.match(raised.error):
        # To lack one of NumPy's is the framework's doing, as is one that it passes on itself.
        written = f"{keyword[1]}=" in program.source.graph + program.source.run
        return written and keyword[1] not in OPS[program.case.op].options
    lookup = raised.error.startswith("AttributeError")
    return raised.in_source and (lookup or bool(_ARGUMENT_COUNT.match(raised.error)))


def _defines(target: Target, method: str) -> bool:
    return not getattr(getattr(target, method, Target), "__module__", "").startswith("fuzzspec.")


def _misnamed_method(target: Target, op: str) -> str:
    meant = {*OPS, *(other.family for other in OPS.values())}
    names = [name[6:] for name in dir(target) if name.startswith("spell_")]
    strays = [name for name in names if name not in meant]
    close = difflib.get_close_matches(op, strays, n=1, cutoff=0.65)
    return f"spell_{close[0]}" if close and op not in names else ""


def _mistake(target: Target, problem: str) -> TargetMistake:
    kind = type(target)
    return TargetMistake(
        f"A mistake in the target {kind.__module__}.{kind.__name__}, and no bug of its framework:"
        f" {problem.rstrip('.')}."
    )
