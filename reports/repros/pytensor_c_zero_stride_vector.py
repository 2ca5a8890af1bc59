# outer on pytensor:c: the gradient of a is 3.3961514e+38 at [0], not -1.0 (2 of 2 elements are
# wrong)
# Only when an operand has a zero stride, and the result has more than 2 elements. Not in float16.
# The same with tensordot. It depends on what fresh memory holds.
# Other backends: pytensor:py passes; pytensor:numba passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-c-outer-8bb1d8.

import os
import sys

# Start again with fresh memory full of rubbish, which is otherwise often zero by luck.
poisoned = {
    "MALLOC_PERTURB_": "128",
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",
    "OMP_NUM_THREADS": "2",
    "OMP_WAIT_POLICY": "PASSIVE",
    "KMP_BLOCKTIME": "0",
    "OPENBLAS_NUM_THREADS": "2",
    "OPENBLAS_THREAD_TIMEOUT": "4",
}
if any(os.environ.get(name) != value for name, value in poisoned.items()):
    os.execve(sys.executable, [sys.executable, __file__], {**os.environ, **poisoned})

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


def poison():
    # NumPy keeps freed blocks under 1,024 bytes, which malloc's own poison does not reach.
    for size in [*range(1, 32), *range(32, 256, 4), *range(256, 1024, 16)]:
        blocks = [np.empty(size, "uint8") for _ in range(7)]
        for block in blocks:
            block.fill(127)


a = pt.tensor(dtype="float32", shape=(2,), name="a")
b = pt.tensor(dtype="float32", shape=(1, 2), name="b")
d_out = pt.tensor(dtype="float32", shape=(2, 2), name="d_out")
out = pt.outer(a, b)
gradients = pt.grad(None, [a, b], known_grads={out: d_out}, disconnected_inputs="ignore")
compute = pytensor.function([a, b, d_out], [out, *gradients], on_unused_input="ignore")


def run(a, b, d_out):
    b = np.broadcast_to(b, (1, 2))
    return compute(a, b, d_out)


a = np.array([1, 2], "float32")
b = np.array([[1]], "float32")
d_out = np.array([[2, -3], [5, 1]], "float32")
poison()
result = run(a, b, d_out)[1]
actual = np.asarray(result)
expected = np.array([-1, 6], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
