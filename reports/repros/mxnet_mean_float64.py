# mean on mxnet: the result has dtype float32, not float64
# Only in float64, float16.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-mean-d0ef8f.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.mean(a)
    mx.npx.waitall()
    return [out]


a = np.array(1, "float64")
result = run(mx.np.array(a, dtype=a.dtype, ctx=ctx))[0]
dtype = str(result.dtype).strip("<>'").rpartition(".")[2].rstrip("_")
assert dtype == "float64", dtype
