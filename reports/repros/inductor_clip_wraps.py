# clip on torch:compile: the result is 255, not 1
# Only when a Python number lies outside the dtype.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-clip-3c22f8.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=False)  # uint8[]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.clip(a, -1, None)
    return out


def run(a):
    out = compute(a)
    return [out]


a = np.array(1, "uint8")
result = run(torch.from_numpy(a))[0]
actual = result.numpy(force=True)
expected = np.array(1, "uint8")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
