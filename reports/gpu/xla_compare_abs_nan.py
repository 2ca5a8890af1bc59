# less on jax:gpu: the result is True, not False
# Only when an earlier abs feeds it, and the first operand is a Python number, and a Python number
# is negative, and a value is NaN. Only in float32, float16. The same with less_equal.
# Other backends: jax passes.
# Seen with jax 0.11.2 and NumPy 2.5.2. fuzzspec finding jax-gpu-less-3007b2.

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
    t1 = jnp.abs(a)
    out = jnp.less(-1, t1)
    return [out]


def run(a):
    return compute(a)


a = np.array(np.nan, "float32")
result = run(jnp.asarray(a))[0]
actual = np.asarray(result)
expected = np.array(False, "bool")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
