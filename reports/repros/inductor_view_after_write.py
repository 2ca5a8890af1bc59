# broadcast_to on torch:compile: the result is 99.0 at [1], not 2.0 (1 of 2 elements are wrong)
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-triton-broadcast_to-50e45a.

import numpy as np
import torch
import torch._dynamo
import torch._inductor.config

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.
torch._inductor.config.fx_graph_cache = False  # It may hold a graph made for other lengths.


@torch.compile(fullgraph=True, dynamic=True)  # float32[?], float32[]
def compute(a, b, n0):
    assert torch.compiler.is_compiling(), "fell back to eager"
    a *= b
    out = a.expand((n0,))
    return out


def run(a, b, n0):
    a = a[::2]
    out = compute(a, b, n0)
    return [out, a]


a = np.array([1, 99, 2, 99], "float32")
b = np.array(1, "float32")
inputs = [torch.from_numpy(x) for x in (a, b)]
result = run(*inputs, n0=2)[0]
actual = result.numpy(force=True)
expected = np.array([1, 2], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
