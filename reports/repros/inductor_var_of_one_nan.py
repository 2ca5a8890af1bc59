# var on torch:compile: the result is 0.0, not nan
# Only when a value is NaN or infinite, and an operand is 0-d. Not in complex64, complex128. The
# same with std, moments.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-var-618a4c.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=False)  # float32[]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.var(a, correction=0)
    return out


def run(a):
    out = compute(a)
    return [out]


a = np.array(np.nan, "float32")
result = run(torch.from_numpy(a))[0]
actual = result.numpy(force=True)
expected = np.array(np.nan, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
