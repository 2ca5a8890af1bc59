# clip on torch: the result is 255, not 1
# Only when a Python number lies outside the dtype. Only in uint8.
# Other backends: torch:compile fails too.
# Seen with torch 2.13.0+cpu and NumPy 2.4.6. fuzzspec finding torch-clip-e0ff75.

import numpy as np
import torch


def run(a):
    out = torch.clip(a, -1, None)
    return [out]


a = np.array(1, "uint8")
result = run(torch.from_numpy(a))[0]
actual = result.numpy(force=True)
expected = np.array(1, "uint8")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
