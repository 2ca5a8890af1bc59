# std on torch:compile: raises InductorError: ValueRangeError: Invalid ranges [0:-1]
# Only when an earlier trace feeds it, and lengths are left unknown, and a value is zero. The same
# with var, moments. The budget ended before every trait was tried. It is not fully shrunk.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-std-c321e9.

import numpy as np
import torch
import torch._dynamo
import torch._inductor.config

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.
torch._inductor.config.fx_graph_cache = False  # It may hold a graph made for other lengths.


@torch.compile(fullgraph=True, dynamic=True)  # float32[?, ?]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    t1 = torch.diagonal(a, offset=5).sum(-1)
    out = torch.std(t1, correction=0)
    return out


def run(a, d_out):
    a = a.detach().requires_grad_()
    out = compute(a)
    torch.autograd.backward([out], [d_out])
    return [out, a.grad]


a = np.array([[1, 2]], "float32")
d_out = np.array(2, "float32")
inputs = [torch.from_numpy(x) for x in (a, d_out)]
print([x.numpy(force=True) for x in run(*inputs)])
