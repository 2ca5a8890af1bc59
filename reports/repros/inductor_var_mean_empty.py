# moments on torch:compile: the mean is 0.0, not nan
# Only when an axis is empty. Not in complex64, complex128.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-moments-7b2aba.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=False)  # float32[0]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    var, mean = torch.var_mean(a, correction=0)
    return mean, var


def run(a):
    mean, var = compute(a)
    return [mean, var]


a = np.zeros((0,), "float32")
result = run(torch.from_numpy(a))[0]
actual = result.numpy(force=True)
expected = np.array(np.nan, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
