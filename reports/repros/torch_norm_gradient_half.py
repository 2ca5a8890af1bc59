# norm on torch: the gradient of a is -inf at [0, 1], not -3.0 (1 of 2 elements are wrong)
# Only when ord is -1, and the result has more than 1 element, and a value is very close to zero,
# and all of an operand's values are positive. Only in float16.
# Other backends: torch:compile passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-norm-0c349e.

import numpy as np
import torch


def run(a, d_out):
    a = a.detach().requires_grad_()
    out = torch.linalg.norm(a, ord=-1, dim=0)
    torch.autograd.backward([out], [d_out])
    return [out, a.grad]


a = np.array([[1, 0.005836]], "float16")
d_out = np.array([2, -3], "float16")
inputs = [torch.from_numpy(x) for x in (a, d_out)]
result = run(*inputs)[1]
actual = result.numpy(force=True)
expected = np.array([[2, -3.000000000000001]], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=11.7)
