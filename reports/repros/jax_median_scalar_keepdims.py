# median on jax: the result has shape (1,), not ()
# Only when keepdims is on, and an operand is 0-d.
# Seen with jax 0.12.1 and NumPy 2.5.5. fuzzspec finding jax-median-5fb1d7.

import numpy as np
import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("cpu")[0])


@jax.jit
def compute(a):
    out = jnp.median(a, keepdims=True)
    return [out]


def run(a):
    return compute(a)


a = np.array(1, "float32")
result = run(jnp.asarray(a))[0]
actual = np.asarray(result)
assert actual.shape == (), actual.shape
