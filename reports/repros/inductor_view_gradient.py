# broadcast_to on torch:compile: the gradient of a is -0.5 at [0], not 2.0 (2 of 2 elements are
# wrong)
# Only when lengths are left unknown, and the operand has a zero stride.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-
# broadcast_to-a7c963.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=True)  # float32[?]
def compute(a, n0):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = a.expand((n0,))
    return out


def run(a, d_out, n0):
    a = a.expand((n0,))
    a = a.detach().requires_grad_()
    out = compute(a, n0)
    torch.autograd.backward([out], [d_out])
    return [out, a.grad]


a = np.array([1], "float32")
d_out = np.array([2, -3], "float32")
inputs = [torch.from_numpy(x) for x in (a, d_out)]
result = run(*inputs, n0=2)[1]
actual = result.numpy(force=True)
expected = np.array([2, -3], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
