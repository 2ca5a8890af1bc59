# remainder on torch:compile:gpu: the result is 16.0, not 7.0
# Only when a value is beyond 2^24. Only in float32, bfloat16.
# Seen with torch 2.11.0+cu130 and NumPy 2.5.2. fuzzspec finding
# torch-compile-gpu-remainder-d29db2.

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


@torch.compile(fullgraph=True, dynamic=False)  # float32[], float32[]
def compute(a, b):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.remainder(a, b)
    return out


def run(a, b):
    out = compute(a, b)
    return [out]


a = np.array(-2.1474836e+09, "float32")
b = np.array(9, "float32")
inputs = [torch.from_numpy(x).to("cuda") for x in (a, b)]
result = run(*inputs)[0]
actual = result.numpy(force=True)
expected = np.array(7, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=1.69e-06)
