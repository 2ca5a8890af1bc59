# dot on module:faulty_kernels: the result is 2.0, not 1.0
# Only when an earlier view step feeds it.
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-dot-271c0d.

import numpy as np
import faulty_kernels as xp


def run(a, b):
    out = xp.dot(xp.reshape(a, shape=()), b)
    return [out]


a = np.array(1, "float32")
b = np.array(1, "float32")
result = run(a, b)[0]
actual = np.asarray(result)
expected = np.array(1, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
