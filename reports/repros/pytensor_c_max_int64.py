# max on pytensor:c: the result is -9223372036854775808, not 9223372036854775807
# Only when lengths are left unknown, and an operand has rank 1 or more, and a value is near the
# limit of its dtype. Only in int64. The same with min.
# Other backends: pytensor:py passes; pytensor:numba passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-c-max-f9cf1b.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"


a = pt.tensor(dtype="int64", shape=(None,), name="a")
out = pt.max(a)
compute = pytensor.function([a], [out], mode=pytensor.Mode(linker="cvm", optimizer="fast_run"))


def run(a):
    return compute(a)


a = np.array([9223372036854775807], "int64")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(9223372036854775807, "int64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
