# negative on torch:compile:gpu: the result is 0.0, not -0.0
# Only when a value is zero. Only in float32, float64, float16, bfloat16.
# Seen with torch 2.11.0+cu130 and NumPy 2.5.2. fuzzspec finding
# torch-compile-gpu-negative-7e89a2.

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


@torch.compile(fullgraph=True, dynamic=False)  # float32[]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.negative(a)
    return out


def run(a):
    out = compute(a)
    return [out]


a = np.array(0, "float32")
result = run(torch.from_numpy(a).to("cuda"))[0]
actual = result.numpy(force=True)
assert np.signbit(actual[()]), actual[()]
