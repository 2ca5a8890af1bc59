"""A differential fuzzer for tensor frameworks. docs/api.md lists what is public.

Names are loaded on first use, so that the command line and the pytest plugin start without NumPy.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzspec.kernels import arguments_of, assert_matches_numpy, assert_result
    from fuzzspec.own.declaring import Index, Mask, Range, op
    from fuzzspec.targets.array_api import ArrayAPITarget
    from fuzzspec.targets.base import Target
    from fuzzspec.targets.limits import Limit
    from fuzzspec.targets.spelling import Spelling

__all__ = [
    "ArrayAPITarget",
    "Index",
    "Limit",
    "Mask",
    "Range",
    "Spelling",
    "Target",
    "arguments_of",
    "assert_matches_numpy",
    "assert_result",
    "op",
]
_HOMES = {
    "ArrayAPITarget": "targets.array_api",
    "Limit": "targets.limits",
    "Spelling": "targets.spelling",
    "Target": "targets.base",
    **dict.fromkeys(["Index", "Mask", "Range", "op"], "own.declaring"),
}


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return importlib.import_module("fuzzspec.strategies")
    if name not in __all__:
        raise AttributeError(f"module 'fuzzspec' has no attribute {name!r}")
    return getattr(importlib.import_module(f"fuzzspec.{_HOMES.get(name, 'kernels')}"), name)
