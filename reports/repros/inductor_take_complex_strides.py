# take on torch:compile: raises AssertionError: expected size 2==2, stride 1==2 at dim=0; expected
# size 2==2, stride 2==1 at dim=1
# Only when an operand is not contiguous, and an operand is transposed in memory. Only in
# complex64, complex128. The budget ended before every trait was tried.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-take-94b0ed.

import numpy as np
import torch
import torch._dynamo
import torch._inductor.config

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.
torch._inductor.config.fx_graph_cache = False  # It may hold a graph made for other lengths.


@torch.compile(fullgraph=True, dynamic=False)  # complex64[], int64[2, 2]
def compute(a, b):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.take(a, b)
    return out


def run(a, b):
    b = b.T
    out = compute(a, b)
    return [out]


a = np.array(1+1j, "complex64")
b = np.array([[0, 0], [0, 0]], "int64")
inputs = [torch.from_numpy(x) for x in (a, b)]
print([x.numpy(force=True) for x in run(*inputs)])
