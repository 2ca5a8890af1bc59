"""What JAX cannot express, or refuses on purpose."""

from fuzzspec.model.dtypes import INEXACT
from fuzzspec.targets.limits import Limit, has_dtype, has_far_number

NO_BOOL_ADDED = Limit(
    "JAX adds no bool into part of an array",
    ["add_part", "add_at"],
    has_dtype("bool"),
    r"add does not accept dtype bool",
    source="`_add_at` in `jax/_src/numpy/ufuncs.py`, which converts bool to avoid it",
)
SHORT_EXPONENT = Limit(
    "JAX reads six bits of an integer exponent, and leaves a power that overflows unspecified",
    ["power"],
    lambda call: call.dtype not in INEXACT,
    values=lambda base, exponent: ((exponent >= 64) & ((base > 1) | (base < -1))).any(),
    source="`_pow_int_int`. Its maintainers call it intended, in its issue 10692",
)
ALSO_UNDER_PYTENSOR = NO_BOOL_ADDED, SHORT_EXPONENT
LIMITS: tuple[Limit, ...] = (
    *ALSO_UNDER_PYTENSOR,
    Limit(
        "JAX gives a Python number the dtype of the array, even if that cannot hold it",
        when=has_far_number,
        source="Its rules for weakly typed values",
    ),
)
