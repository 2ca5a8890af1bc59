"""What JAX cannot express, or refuses on purpose."""

from fuzzspec.targets.limits import Limit, has_dtype

NO_BOOL_ADDED = Limit(
    "JAX adds no bool into part of an array",
    ["add_part", "add_at"],
    has_dtype("bool"),
    r"add does not accept dtype bool",
    source="`_add_at` in `jax/_src/numpy/ufuncs.py`, which converts bool to avoid it",
)
LIMITS: tuple[Limit, ...] = (NO_BOOL_ADDED,)
