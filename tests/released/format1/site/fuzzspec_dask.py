from fuzzspec import Limit, Spelling, Target


class DaskTarget(Target):
    package = "dask"  # What pip installs for dask@VERSION.
    module = "da"
    imports = "import dask\nimport dask.array as da"
    preload = "import dask.array"
    probe = "version = dask.__version__"

    load = "da.from_array({array}, chunks=3)"
    read = "np.asarray({tensor}.compute(scheduler='sync'))"

    dtypes = ("float32", "float64", "int64")
    strides, permuted = (), False  # A chunked array has no layout of its own.
    large = False  # Thousands of chunks would take seconds.

    limits = (
        Limit(
            "Dask's reshape only merges and splits axes",
            ops=["reshape"],
            message="only supports operations that merge or split",
        ),
    )

    def has_op(self, op: str) -> bool:
        return op not in ("kron", "inner", "set_part", "add_part")

    def spell_take(self, step: Spelling) -> str:
        return f"{step.args[0]}[{step.index()}]"
