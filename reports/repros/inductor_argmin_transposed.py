# argmin on torch:compile: the result is 2, not 1
# Only when an earlier elementwise step feeds it, and more than 2 elements are reduced at a time.
# Not in bool. The budget ended before every trait was tried.
# Other backends: torch passes.
# Seen with torch 2.13.0+cpu and NumPy 2.4.6. fuzzspec finding torch-compile-argmin-f83710.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=False)  # float32[2, 2], float32[]
def compute(a, b):
    assert torch.compiler.is_compiling(), "fell back to eager"
    t1 = torch.add(a, b)
    out = torch.argmin(t1)
    return out


def run(a, b):
    a = a.T
    out = compute(a, b)
    return [out]


a = np.array([[1, 3], [0, 4]], "float32")
b = np.array(1, "float32")
inputs = [torch.from_numpy(x) for x in (a, b)]
result = run(*inputs)[0]
actual = result.numpy(force=True)
expected = np.array(1, "int64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
