# sum on pytensor:py: the result is 2147483648, not -2147483648
# Only when an earlier elementwise step feeds it, and a value is near the limit of its dtype. Only
# in int32, int8, int16. The same with mean.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-sum-594f37.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="int32", shape=(None,), name="a")
t1 = pt.mul(a, np.int32(-1))
out = pt.sum(t1)
compute = pytensor.function([a], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a):
    return compute(a)


a = np.array([-2147483648], "int32")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(-2147483648, "int64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
