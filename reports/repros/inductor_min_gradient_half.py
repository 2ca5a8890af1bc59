# min on torch:compile: the gradient of a is nan at [0], not 2.0 (2 of 2 elements are wrong)
# Only when an earlier elementwise step feeds it, and more than 1 element is reduced at a time,
# and a value is near the limit of its dtype.
# Other backends: torch passes.
# Seen with torch 2.13.0+cpu and NumPy 2.4.6. fuzzspec finding torch-compile-min-8859bc.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=False)  # float16[2]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    t1 = torch.add(a, 1)
    out = torch.amin(t1)
    return out


def run(a, d_out):
    a = a.detach().requires_grad_()
    out = compute(a)
    torch.autograd.backward([out], [d_out])
    return [out, a.grad]


a = np.array([-6.55e+04, 2], "float16")
d_out = np.array(2, "float16")
inputs = [torch.from_numpy(x) for x in (a, d_out)]
result = run(*inputs)[1]
actual = result.numpy(force=True)
expected = np.array([2, 0], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
