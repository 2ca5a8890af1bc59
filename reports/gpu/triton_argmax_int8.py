# argmax on torch:compile:gpu: the result is -128, not 128
# Only when more than 128 elements are reduced at a time, and a value is near the limit of its
# dtype, and all of an operand's values are positive, and the values are not 1, 2, 3 and so on.
# Only in int8. The budget ended before every trait was tried.
# Seen with torch 2.11.0+cu130 and NumPy 2.5.2. fuzzspec finding torch-compile-gpu-argmax-2cb2b0.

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


@torch.compile(fullgraph=True, dynamic=False)  # int8[129]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.argmax(a)
    return out


def run(a):
    out = compute(a)
    return [out]


i = np.arange(0, 129)
a = ((i % 101 + 1).astype('int64')).astype("int8")
a[128] = 127
result = run(torch.from_numpy(a).to("cuda"))[0]
actual = result.numpy(force=True)
expected = np.array(128, "int64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
