# kron on torch: raises RuntimeError: view size is not compatible with input tensor's size and
# stride (at least one dimension spans across two contiguous subspaces). Use .reshape(...)
# instead.
# Only when an operand is transposed in memory, and the result has more than 4 elements.
# Other backends: torch:compile fails otherwise: raises ValueError: Cannot view a tensor with
# shape torch.Size([1, 2, 2, 2]) and strides (4, 1, 2, 4) as a tensor with shape (2, 4)!').
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-kron-d89985.

import numpy as np
import torch


def run(a, b):
    b = b.T
    out = torch.kron(a, b)
    return [out]


a = np.array([1, 2], "float32")
b = np.array([[1, 3], [2, 4]], "float32")
inputs = [torch.from_numpy(x) for x in (a, b)]
print([x.numpy(force=True) for x in run(*inputs)])
