# all on torch:compile: the result has shape (), not (1,)
# Only when keepdims is off, and axis is the empty tuple, and an operand has rank 1 or more. The
# same with any.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-all-b7797f.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=False)  # float32[1]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.all(a, dim=())
    return out


def run(a):
    out = compute(a)
    return [out]


a = np.array([1], "float32")
result = run(torch.from_numpy(a))[0]
actual = result.numpy(force=True)
assert actual.shape == (1,), actual.shape
