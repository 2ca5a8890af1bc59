# log on torch:gpu: the result is (inf+0.7853982j), not (89.06941+0.7853982j)
# Only when a value is near the limit of its dtype. Only in complex64. The same with log2, log10.
# Other backends: torch passes.
# Seen with torch 2.11.0+cu130 and NumPy 2.5.2. fuzzspec finding torch-gpu-log-e85944.

import numpy as np
import torch

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False


def run(a):
    out = torch.log(a)
    return [out]


a = np.array(3.4028235e+38+3.4028235e+38j, "complex64")
result = run(torch.from_numpy(a).to("cuda"))[0]
actual = result.numpy(force=True)
expected = np.array(89.06941264234833+0.7853981633974483j, "complex128")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=0.000108)
