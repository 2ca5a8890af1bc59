# multiply on jax: the gradient of a is nan, not -0.0
# Only when an earlier divide feeds it, and a value is beyond 2^24, and a value is zero. Only in
# float32.
# Seen with jax 0.12.1 and NumPy 2.5.5. fuzzspec finding jax-multiply-784769.

import numpy as np
import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("cpu")[0])


def forward(a, b, c):
    t1 = jnp.log(a)
    t2 = jnp.divide(t1, b)
    out = jnp.multiply(t2, c)
    return [out]


@jax.jit
def compute(a, b, c, d_out):
    outputs, pull_back = jax.vjp(forward, a, b, c)
    return [*outputs, *pull_back([d_out])]


def run(a, b, c, d_out):
    return compute(a, b, c, d_out)


a = np.array(1.6337972e-26, "float32")
b = np.array(-3.359971e-20, "float32")
c = np.array(0, "float32")
d_out = np.array(2, "float32")
inputs = [jnp.asarray(x) for x in (a, b, c, d_out)]
result = run(*inputs)[1]
actual = np.asarray(result)
expected = np.array(-0.0, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
