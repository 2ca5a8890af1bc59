# arctan on torch:gpu: the result is (-0.00025269575-0.00025271942j), not
# (-0.00025269575-0.00025269575j)
# Only in complex64, complex128.
# Other backends: torch passes.
# Seen with torch 2.11.0+cu130 and NumPy 2.5.2. fuzzspec finding torch-gpu-arctan-880d01.

import numpy as np
import torch

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False


def run(a):
    out = torch.arctan(a)
    return [out]


a = np.array(-0.00025269575-0.00025269575j, "complex64")
result = run(torch.from_numpy(a).to("cuda"))[0]
actual = result.numpy(force=True)
expected = np.array(-0.0002526957649276995-0.0002526957434131344j, "complex128")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=6.74e-10)
