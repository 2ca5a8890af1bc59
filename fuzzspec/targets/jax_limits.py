"""What JAX cannot express, or refuses on purpose."""

from fuzzspec.targets.limits import Limit, has_dtype, has_far_number

NO_BOOL_ADDED = Limit(
    "JAX adds no bool into part of an array",
    ["add_part", "add_at"],
    has_dtype("bool"),
    r"add does not accept dtype bool",
    source="`_add_at` in `jax/_src/numpy/ufuncs.py`, which converts bool to avoid it",
)
LIMITS: tuple[Limit, ...] = (
    NO_BOOL_ADDED,
    Limit(
        "JAX gives a Python number the dtype of the array, even if that cannot hold it",
        when=has_far_number,
        source="Its rules for weakly typed values",
    ),
)
