# einsum on torch: raises RuntimeError: expected scalar type Int but found Long
# Only when more than 2 elements are reduced at a time. Only in int32, int8, int16, uint8.
# Other backends: torch:compile fails otherwise: raises RuntimeError: expected scalar type
# torch.int32 but found torch.int64').
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-einsum-c73c0c.

import numpy as np
import torch


def run(a, b):
    out = torch.einsum("k,ki->", a, b)
    return [out]


a = np.array([1, 2], "int32")
b = np.array([[1, 2], [3, 4]], "int32")
inputs = [torch.from_numpy(x) for x in (a, b)]
print([x.numpy(force=True) for x in run(*inputs)])
