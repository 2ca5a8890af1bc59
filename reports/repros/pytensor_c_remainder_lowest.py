# remainder on pytensor:c: the result is 11, not 7
# Only when a value is near the limit of its dtype, and a value is negative. Only in int32, int64.
# Other backends: pytensor:py passes; pytensor:numba passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-c-remainder-f20549.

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


a = pt.tensor(dtype="int32", shape=(), name="a")
b = pt.tensor(dtype="int32", shape=(), name="b")
out = pt.mod(a, b)
compute = pytensor.function([a, b], [out], on_unused_input="ignore")


def run(a, b):
    return compute(a, b)


a = np.array(-2147483648, "int32")
b = np.array(9, "int32")
result = run(a, b)[0]
actual = np.asarray(result)
expected = np.array(7, "int32")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
