"""Values on which a kernel may do anything, and so must not be run."""

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.model.dtypes import Array
from fuzzspec.oracles.estimate import Estimate


def require(operand: Estimate, holds: Array, otherwise: str) -> None:
    """An element that is not known could be any."""
    if not np.all(holds) or (operand.error is not None and operand.unknown().any()):
        raise Unchecked(f"not defined: {otherwise}")


def require_exact(operand: Estimate) -> Array:
    if operand.error is not None and operand.error.any():
        raise Unchecked("rounding could change which elements the step takes")
    return operand.value
