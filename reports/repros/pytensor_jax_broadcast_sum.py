# sum on pytensor:jax: the result is 254, not 510
# Only when an earlier broadcast step feeds it, and keepdims is off, and a value is near the limit
# of its dtype, and values repeat. Only in uint8, uint16, uint32. The same with mean.
# Other backends: pytensor:py passes; pytensor:c passes; pytensor:numba passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-jax-sum-dc5a77.

import numpy as np
import jax
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("cpu")[0])


a = pt.tensor(dtype="uint8", shape=(), name="a")
t1 = pt.broadcast_to(a, (2,))
out = pt.sum(t1)
compute = pytensor.function([a], [out], mode="JAX")


def run(a):
    return compute(a)


a = np.array(255, "uint8")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(510, "uint64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
