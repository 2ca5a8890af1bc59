# var on mxnet: the result has dtype int32, not float32
# Not in float32, float64, float16. The same with std.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-var-757ce5.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.var(a)
    mx.npx.waitall()
    return [out]


a = np.array(1, "int32")
result = run(mx.np.array(a, dtype=a.dtype, ctx=ctx))[0]
dtype = str(result.dtype).strip("<>'").rpartition(".")[2].rstrip("_")
assert dtype == "float32", dtype
