# divide on pytensor:numba: the result is nan, not -0.0
# Only when lengths are left unknown, and the first operand has the higher rank, and a value is
# zero, and a value is very close to zero.
# Other backends: pytensor:py passes; pytensor:c passes; pytensor:jax not run: a correct kernel
# could overflow, or the result is not defined.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-numba-divide-a521ad.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = "NUMBA"


a = pt.tensor(dtype="float32", shape=(None,), name="a")
b = pt.tensor(dtype="float32", shape=(), name="b")
out = pt.true_div(a, b)
compute = pytensor.function([a, b], [out], on_unused_input="ignore")


def run(a, b):
    return compute(a, b)


a = np.array([0], "float32")
b = np.array(-2.477742e-39, "float32")
result = run(a, b)[0]
actual = np.asarray(result)
expected = np.array([-0.0], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
