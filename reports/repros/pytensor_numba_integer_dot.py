# tensordot on pytensor:numba: the result is -2147483648, not 2147483647
# Only when lengths are left unknown, and every operand has rank 1 or more, and a value is near
# the limit of its dtype. Only in int32, int64. The same with dot, matmul, einsum.
# Other backends: pytensor:py passes; pytensor:c passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-numba-tensordot-372a02.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"


a = pt.tensor(dtype="int32", shape=(None,), name="a")
b = pt.tensor(dtype="int32", shape=(None,), name="b")
out = pt.tensordot(a, b, axes=1)
compute = pytensor.function([a, b], [out], mode="NUMBA")


def run(a, b):
    return compute(a, b)


a = np.array([2147483647], "int32")
b = np.array([1], "int32")
result = run(a, b)[0]
actual = np.asarray(result)
expected = np.array(2147483647, "int32")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
