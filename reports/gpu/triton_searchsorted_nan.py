# searchsorted on torch:compile:gpu: the result is 0, not 1
# Only when a value is NaN.
# Seen with torch 2.11.0+cu130 and NumPy 2.5.2. fuzzspec finding
# torch-compile-gpu-searchsorted-46a20e.

import numpy as np
import torch

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
import torch._dynamo
import torch._inductor.config

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.
torch._inductor.config.fx_graph_cache = False  # It may hold a graph made for other lengths.


@torch.compile(fullgraph=True, dynamic=False)  # float32[1], float32[]
def compute(a, b):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.searchsorted(a, b)
    return out


def run(a, b):
    out = compute(a, b)
    return [out]


a = np.array([1], "float32")
b = np.array(np.nan, "float32")
inputs = [torch.from_numpy(x).to("cuda") for x in (a, b)]
result = run(*inputs)[0]
actual = result.numpy(force=True)
expected = np.array(1, "int64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
