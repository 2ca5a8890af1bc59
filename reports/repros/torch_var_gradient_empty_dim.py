# var on torch: the gradient of a is -2.0 at [0], not -1.0 (2 of 2 elements are wrong)
# Only when axis is the empty tuple, and more than 1 element is reduced at a time. The same with
# std, moments.
# Other backends: torch:compile fails too.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-var-ebe448.

import numpy as np
import torch


def run(a, d_out):
    a = a.detach().requires_grad_()
    out = torch.var(a, dim=(), correction=0)
    torch.autograd.backward([out], [d_out])
    return [out, a.grad]


a = np.array([1, 2], "float32")
d_out = np.array(2, "float32")
inputs = [torch.from_numpy(x) for x in (a, d_out)]
result = run(*inputs)[1]
actual = result.numpy(force=True)
expected = np.array([-1, 1], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=9.63e-06)
