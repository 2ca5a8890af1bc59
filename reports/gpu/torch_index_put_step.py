# add_at on torch:gpu: the result is 2.0 at [1, 0, 0], not 3.0 (1 of 2 elements are wrong)
# Only when the index has an index array, and the index has a step, and an axis is longer than 1,
# and an axis has length 1.
# Other backends: torch passes.
# Seen with torch 2.11.0+cu130 and NumPy 2.5.2. fuzzspec finding torch-gpu-add_at-d5cb9d.

import numpy as np
import torch

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False


def run(a, b, c):
    out = a.clone()
    torch.ops.aten.index_put_(out[:, ::2, :], [None, None, c], b, True)
    return [out]


a = np.array([[[1]], [[2]]], "float32")
b = np.array(1, "float32")
c = np.array(0, "int64")
inputs = [torch.from_numpy(x).to("cuda") for x in (a, b, c)]
result = run(*inputs)[0]
actual = result.numpy(force=True)
expected = np.array([[[2]], [[3]]], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
