# inner on module:faulty_kernels: the result is 2.0, not 1.0
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-inner-c355d4.

import numpy as np
import faulty_kernels as xp


def run(a, b):
    out = xp.inner(a, b)
    return [out]


# An earlier call, which the failure needs.
a = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
              24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
              44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63,
              64], "float32")
b = np.array(1, "float32")
try:
    run(a, b)
except Exception:
    pass


def run(a, b):
    out = xp.inner(a, b)
    return [out]


a = np.array(1, "float32")
b = np.array(1, "float32")
result = run(a, b)[0]
actual = np.asarray(result)
expected = np.array(1, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
