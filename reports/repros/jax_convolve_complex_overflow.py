# convolve on jax: the result is (nan+0j), not 0j
# Only when a value is near the limit of its dtype, and a value is positive. Only in complex64.
# Seen with jax 0.12.1 and NumPy 2.5.5. fuzzspec finding jax-convolve-1f4d91.

import numpy as np
import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("cpu")[0])


@jax.jit
def compute(a, b):
    out = jnp.convolve(a, b)
    return [out]


def run(a, b):
    return compute(a, b)


a = np.array([0j], "complex64")
b = np.array([3.4028235e+38+3.4028235e+38j], "complex64")
inputs = [jnp.asarray(x) for x in (a, b)]
result = run(*inputs)[0]
actual = np.asarray(result)
expected = np.array([0j], "complex128")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
