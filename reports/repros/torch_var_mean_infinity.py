# moments on torch: the mean is nan, not inf
# Only when a value is infinite, and more than 1 element is reduced at a time. Not in complex64,
# complex128.
# Other backends: torch:compile fails too.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-moments-35cab8.

import numpy as np
import torch


def run(a):
    var, mean = torch.var_mean(a, correction=0)
    return [mean, var]


a = np.array([np.inf, 2], "float32")
result = run(torch.from_numpy(a))[0]
actual = result.numpy(force=True)
expected = np.array(np.inf, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
