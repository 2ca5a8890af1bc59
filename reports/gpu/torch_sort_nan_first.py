# sort on torch:gpu: the result is nan at [0], not 1.0 (2 of 33 elements are wrong)
# Only when an earlier divide feeds it, and a value is NaN, and more than 32 elements are reduced
# at a time. Only in float64. The same with argsort.
# Other backends: torch passes.
# Seen with torch 2.11.0+cu130 and NumPy 2.5.2. fuzzspec finding torch-gpu-sort-6068e4.

import numpy as np
import torch

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False


def run(a, b):
    t1 = torch.divide(a, b)
    out = torch.sort(t1).values
    return [out]


a = np.array([9, 8, 7, 6, 5, 4, 3, 2, 1, 0, -1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12,
              -13, -14, -15, -16, -17, -18, -19, -20, -21, -22, -23], "float64")
b = np.array([9, 8, 7, 6, 5, 4, 3, 2, 1, 0, -1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12,
              -13, -14, -15, -16, -17, -18, -19, -20, -21, -22, -23], "float64")
inputs = [torch.from_numpy(x).to("cuda") for x in (a, b)]
result = run(*inputs)[0]
actual = result.numpy(force=True)
expected = np.array([1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
              1, 1, 1, 1, 1, np.nan], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=4.49e-16)
