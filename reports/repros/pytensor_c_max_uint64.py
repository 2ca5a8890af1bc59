# min on pytensor:c: the result is 18446744073709551615, not 1
# Only when lengths are left unknown, and an operand has rank 1 or more. Only in uint64.
# Other backends: pytensor:py passes; pytensor:numba passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-c-min-fe6b6f.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = pytensor.Mode(linker="cvm", optimizer="fast_run")

from pathlib import Path

import scipy

# With no BLAS to link, the C linker calls NumPy in its place. SciPy's wheels hold one.
for blas in Path(scipy.__file__).parent.parent.glob("scipy.libs/lib*openblas*.so"):
    folder, prefix = blas.parent, "scipy_" * ("scipy" in blas.name)
    flags = [f"-L{folder}", f"-Wl,-rpath,{folder}", f"-l{blas.stem[3:]}"]
    names = [kind + name for kind in "sd" for name in ("dot_", "ger_", "gemv_", "gemm_")]
    flags += [f"-D{name}={prefix}{name}" for name in names]
    pytensor.config.blas__ldflags = pytensor.config.blas__ldflags or " ".join(flags)


a = pt.tensor(dtype="uint64", shape=(None,), name="a")
out = pt.min(a)
compute = pytensor.function([a], [out], on_unused_input="ignore")


def run(a):
    return compute(a)


a = np.array([1], "uint64")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(1, "uint64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
