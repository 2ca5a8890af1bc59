# add_part on torch:compile: raises BackendCompilerFailed: backend='inductor' raised:
# RuntimeError: self.stride(0) must be divisible by 2 to view Float as ComplexFloat (different
# element sizes), but got 1
# Only when an axis has length 1. Only in complex64.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-add_part-6cef94.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=False)  # complex64[1, 1], complex64[]
def compute(a, b):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = a.clone()
    out[:, 1:] += b
    return out


def run(a, b):
    out = compute(a, b)
    return [out]


a = np.array([[1+1j]], "complex64")
b = np.array(1+1j, "complex64")
inputs = [torch.from_numpy(x) for x in (a, b)]
print([x.numpy(force=True) for x in run(*inputs)])
