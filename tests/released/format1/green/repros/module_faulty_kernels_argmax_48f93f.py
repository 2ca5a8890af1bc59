# argmax on module:faulty_kernels: the result is 1, not 0
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-argmax-48f93f.

import numpy as np
import faulty_kernels as xp


def run(a):
    out = xp.argmax(a)
    return [out]


a = np.array([[[1]]], "float32")
for _ in range(102):
    result = run(a)[0]
    actual = np.asarray(result)
    expected = np.array(0, "int64")
    assert actual.shape == expected.shape, actual.shape
    np.testing.assert_array_equal(actual, expected)
