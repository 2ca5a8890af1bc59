# add on torch:compile: the result is -0.0, not 0.0
# Only when a Python number is 0, and a value is -0.0. Only in float32, float64, float16,
# bfloat16.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-add-14cda4.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=False)  # float32[]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.add(a, 0)
    return out


def run(a):
    out = compute(a)
    return [out]


a = np.array(-0.0, "float32")
result = run(torch.from_numpy(a))[0]
actual = result.numpy(force=True)
assert not np.signbit(actual[()]), actual[()]
