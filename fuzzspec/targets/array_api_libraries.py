"""Libraries whose arrays `asarray` alone would make of one plain block, or that need a wrapper."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzzspec.targets.limits import Limit, has_kind


class Library(NamedTuple):
    imports: str = ""
    preload: str = ""
    load: str = ""
    read: str = ""
    recipes: tuple[str, ...] = ()
    compiler_frames: str = ""
    limits: Sequence[Limit] = ()


NO_COMPLEX_TO_BOOL = Limit(
    "array_api_strict refuses every cast of a complex number to another kind",
    ["astype"],
    has_kind("c"),
    "stipulates that casting .* to array_api_strict.bool",
    source="Its pull request 101. The standard itself does specify the cast to bool",
)
LIBRARIES = {
    "dask.array": Library(
        "import array_api_compat.dask.array as xp\nimport dask.array as da",
        "import array_api_compat.dask.array",
        "da.from_array({array}, chunks=[n // 3 + 1 for n in {array}.shape])",
        "np.asarray({tensor}.compute(scheduler='sync'))",
        limits=[
            Limit("Dask says that it does not implement the call", message="^NotImplementedError"),
            Limit(
                "Dask cannot stack arrays whose lengths depend on values",
                ["nonzero"],
                message=r"had shape \(nan,\)",
                source="The standard lets a lazy library leave such shapes out",
            ),
        ],
    ),
    "sparse": Library(
        "import sparse as xp",
        "import sparse",
        "xp.COO.from_numpy({array}, fill_value={array}.dtype.type(0))",
        "np.asarray({tensor}.todense() if hasattr({tensor}, 'todense') else {tensor})",
        recipes=("sparse", "sparse", "ties"),
        compiler_frames="numba/core",
        limits=[
            Limit(
                "sparse needs particular fill values for this op",
                message="This operation requires (zero fill values|consistent fill-values)",
                source="`check_zero_fill_value` and `check_consistent_fill_value`",
            )
        ],
    ),
    "torch": Library(
        "import array_api_compat.torch as xp", "import torch", read="{tensor}.numpy(force=True)"
    ),
    "cupy": Library("import array_api_compat.cupy as xp", read="{tensor}.get()"),
    "array_api_strict": Library(preload="import array_api_strict", limits=[NO_COMPLEX_TO_BOOL]),
    "numpy": Library(read="np.asarray({tensor})"),
}
