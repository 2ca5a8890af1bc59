# power on torch: the result is (nan+nanj), not -0j
# Only when a Python number is negative, and a value is near the limit of its dtype, and a value
# is positive. Only in complex64.
# Other backends: torch:compile fails too.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-power-8e9f72.

import numpy as np
import torch


def run(a):
    out = torch.pow(a, -2)
    return [out]


a = np.array(3.4028235e+38+3.4028235e+38j, "complex64")
result = run(torch.from_numpy(a))[0]
actual = result.numpy(force=True)
expected = np.array(-4.318084792303027e-78j, "complex128")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=2.37e-38)
