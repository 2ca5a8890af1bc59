# matmul on torch:compile: raises NameError: name 's52' is not defined
# Only when an input needs no gradient, and lengths are left unknown, and an axis is empty, and
# more than 1 element is reduced at a time.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-matmul-240ae8.

import numpy as np
import torch
import torch._dynamo
import torch._inductor.config

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.
torch._inductor.config.fx_graph_cache = False  # It may hold a graph made for other lengths.


@torch.compile(fullgraph=True, dynamic=True)  # float32[?], float32[?, ?]
def compute(a, b):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.matmul(a, b)
    return out


def run(a, b, d_out):
    a = a.detach().requires_grad_()
    out = compute(a, b)
    torch.autograd.backward([out], [d_out])
    return [out, a.grad]


a = np.array([1, 2], "float32")
b = np.zeros((2, 0), "float32")
d_out = np.zeros((0,), "float32")
inputs = [torch.from_numpy(x) for x in (a, b, d_out)]
print([x.numpy(force=True) for x in run(*inputs)])
