# cumsum on mxnet: raises MXNetError: Check failed: i >= 0 && i < ndim(): index = -1 must be in
# range [0, 1)
# Only when an axis is negative.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-cumsum-f999c2.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.cumsum(a, axis=-1)
    mx.npx.waitall()
    return [out]


a = np.array([1], "float32")
print([x.asnumpy() for x in run(mx.np.array(a, dtype=a.dtype, ctx=ctx))])
