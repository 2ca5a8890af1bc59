# getitem on torch:compile: raises AssertionError: expected size 2==2, stride 2==1 at dim=1;
# expected size 2==2, stride 1==2 at dim=2
# Only when an operand is not contiguous, and a value is positive, and the mask holds True, and an
# axis has length 1, and the values are not 1, 2, 3 and so on. The budget ended before every trait
# was tried.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-getitem-089df1.

import numpy as np
import torch
import torch._dynamo
import torch._inductor.config

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.
torch._inductor.config.fx_graph_cache = False  # It may hold a graph made for other lengths.


@torch.compile(fullgraph=True, dynamic=False)  # float32[1, 2, 2], bool[2]
def compute(a, b):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = a[:, b]
    return out


def run(a, b):
    a = a.permute(2, 1, 0)
    out = compute(a, b)
    return [out]


a = np.array([[[1], [3]], [[2], [4]]], "float32")
b = np.array([True, True], "bool")
inputs = [torch.from_numpy(x) for x in (a, b)]
print([x.numpy(force=True) for x in run(*inputs)])
