# argmax on jax:gpu: the result is 14, not 7
# Only when a value is NaN, and another value is finite, and the longest axis is 0 past a multiple
# of 8. The same with argmin.
# Other backends: jax passes.
# Seen with jax 0.11.2 and NumPy 2.5.2. fuzzspec finding jax-gpu-argmax-ecac68.

import numpy as np
import jax
import jax.numpy as jnp

import os

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Leave memory for others.
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("gpu")[0])


@jax.jit
def compute(a):
    out = jnp.argmax(a)
    return [out]


def run(a):
    return compute(a)


a = np.array([1, 1, 1, 1, 1, 1, 1, np.nan, 1, 1, 1, 1, 1, 1, np.nan, 1], "float32")
result = run(jnp.asarray(a))[0]
actual = np.asarray(result)
expected = np.array(7, "int64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
