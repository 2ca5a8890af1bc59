# power on pytensor:c: the result is -2147483648, not 1147367593
# Only when the result wraps around its dtype. Only in int32, int64, int8, int16.
# Other backends: pytensor:py passes; pytensor:numba passes; pytensor:jax not run: JAX reads six
# bits of an integer exponent, and leaves a power that overflows unspecified.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-c-power-0f0688.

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
out = pt.pow(a, b)
compute = pytensor.function([a, b], [out], on_unused_input="ignore")


def run(a, b):
    return compute(a, b)


a = np.array(9, "int32")
b = np.array(69, "int32")
result = run(a, b)[0]
actual = np.asarray(result)
expected = np.array(1147367593, "int32")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
