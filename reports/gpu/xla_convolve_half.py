# convolve on pytensor:jax:gpu: the result is 1.218e+03, not 1.219e+03
# Only when two operands overlap in memory, and mode is valid, and an axis is longer than 1, and
# all of an operand's values are negative. Only in float16.
# Other backends: pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.2. fuzzspec finding pytensor-jax-gpu-convolve-f06ef8.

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


a = pt.tensor(dtype="float16", shape=(2,), name="a")
b = pt.tensor(dtype="float16", shape=(2,), name="b")
out = pt.signal.convolve1d(a, b, mode="valid")
compute = pytensor.function([a, b], [out], on_unused_input="ignore")


def run(a):
    b = a[:-1]
    a = a[1:]
    return compute(a, b)


a = np.array([99, -47, -10], "float16")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array([1219], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
