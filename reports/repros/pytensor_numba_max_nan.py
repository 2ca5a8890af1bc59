# max on pytensor:numba: the result is -inf, not nan
# Only when lengths are left unknown, and a value is NaN or infinite, and an operand has rank 1 or
# more. Only in float32, float64, bool. The same with min.
# Other backends: pytensor:py passes; pytensor:c passes; pytensor:jax passes.
# Seen with pytensor 3.0.7 and NumPy 2.4.6. fuzzspec finding pytensor-numba-max-ce4757.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"


a = pt.tensor(dtype="float32", shape=(None,), name="a")
out = pt.max(a)
compute = pytensor.function([a], [out], mode="NUMBA")


def run(a):
    return compute(a)


a = np.array([np.nan], "float32")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(np.nan, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
