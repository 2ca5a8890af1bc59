# divide on pytensor:jax: the result is -2147483648.0, not 2147483648.0
# Only when a Python number is negative, and the exponential of a value's size would overflow, and
# a value is negative. Only in int32, int64, int8, int16.
# Other backends: pytensor:py fails otherwise: raises OverflowError: Python integer 2147483648 out
# of bounds for int32; pytensor:c fails too; pytensor:numba fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-jax-divide-02e1d5.

import numpy as np
import jax
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = "JAX"
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("cpu")[0])


a = pt.tensor(dtype="int32", shape=(), name="a")
out = pt.true_div(a, np.float64(-1))
compute = pytensor.function([a], [out], on_unused_input="ignore")


def run(a):
    return compute(a)


a = np.array(-2147483648, "int32")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(2147483648, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=9.63e-07)
