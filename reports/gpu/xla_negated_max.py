# moments on pytensor:jax:gpu: the mean is -2.0, not 1.0
# It is not fully shrunk.
# Seen with pytensor 3.4.1 and NumPy 2.5.2. fuzzspec finding
# pytensor-jax-gpu-moments-de8a65-unshrunk.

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
import jax
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = "JAX"
import os

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Leave memory for others.
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("gpu")[0])


def poison():
    # NumPy keeps freed blocks under 1,024 bytes, which malloc's own poison does not reach.
    for size in [*range(1, 32), *range(32, 256, 4), *range(256, 1024, 16)]:
        blocks = [np.empty(size, "uint8") for _ in range(7)]
        for block in blocks:
            block.fill(127)


a = pt.tensor(dtype="int32", shape=(3, 1), name="a")
t1 = pt.min(a, axis=0)
mean, var = pt.mean(t1), pt.var(t1)
compute = pytensor.function([a], [mean, var], on_unused_input="ignore")


def run(a):
    return compute(a)


a = np.array([[1], [2], [3]], "int32")
poison()
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(1, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=2.24e-15)
