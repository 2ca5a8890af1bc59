# argmin on pytensor:py: the result is 1, not 0
# Only when more than 1 element is reduced at a time, and a value is near the limit of its dtype,
# and a value is negative. Only in int32, int64, int8, int16.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-argmin-f7986b.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="int32", shape=(2,), name="a")
out = pt.argmin(a)
compute = pytensor.function([a], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a):
    return compute(a)


a = np.array([-2147483648, 2], "int32")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(0, "int64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
