# reshape on torch:compile: raises InductorError: AssertionError: Expected
# is_stride_order_storage_and_layout(x, order)
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-triton-reshape-2cb501.

import numpy as np
import torch
import torch._dynamo
import torch._inductor.config

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.
torch._inductor.config.fx_graph_cache = False  # It may hold a graph made for other lengths.


@torch.compile(fullgraph=True, dynamic=True)  # bool[], float32[?], float32[]
def compute(a, b, c, n1, n0):
    assert torch.compiler.is_compiling(), "fell back to eager"
    t1 = torch.where(a, b, c)
    out = t1.reshape((n1, n0))
    return out, t1


def run(a, b, c, n1, n0):
    out, t1 = compute(a, b, c, n1, n0)
    return [out, t1]


a = np.array(True, "bool")
b = np.zeros((0,), "float32")
c = np.array(1, "float32")
inputs = [torch.from_numpy(x) for x in (a, b, c)]
print([x.numpy(force=True) for x in run(*inputs, n1=1, n0=0)])
