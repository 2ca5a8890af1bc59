# sum on torch: the result is 246.0, not 247.0
# Only when the values are finite, and more than 32767 elements are reduced at a time, and no
# operand has a rank above 1, and the longest axis is 1 past a multiple of 2. Only in bfloat16.
# Other backends: torch:compile passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-sum-ff81cb.

import numpy as np
import torch


def run(a):
    out = torch.sum(a)
    return [out]


i = np.arange(0, 32769)
u = (i + 46341) ** 2 % 2147483647 * 1103515245 % 2147483647 / 2147483647
a = (np.floor(u * 19) - 9).astype("float32")
bits = a.view("uint32")
a = ((bits + 0x7FFF + (bits >> 16) % 2) >> 16 << 16).view("float32")
result = run(torch.from_numpy(a).to(torch.bfloat16))[0]
actual = (result.float() if result.dtype == torch.bfloat16 else result).numpy(force=True)
expected = np.array(247, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
