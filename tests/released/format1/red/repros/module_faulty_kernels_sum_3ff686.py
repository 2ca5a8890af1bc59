# sum on module:faulty_kernels: the result is 2.0, not 1.0
# Only when keepdims is on.
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-sum-3ff686.

import numpy as np
import faulty_kernels as xp


def run(a):
    out = xp.sum(a, keepdims=True)
    return [out]


a = np.array(1, "float32")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(1, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
