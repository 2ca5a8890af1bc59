# max on mxnet: answers with shape () where NumPy raises: zero-size array to reduction operation
# maximum which has no identity
# Only when an axis is negative. The same with min.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-max-68c9f4.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.max(a, axis=-1)
    mx.npx.waitall()
    return [out]


a = np.zeros((0,), "float32")
try:
    [x.asnumpy() for x in run(mx.np.array(a, dtype=a.dtype, ctx=ctx))]
except Exception:
    pass
else:
    raise AssertionError("NumPy refuses this call, but it gave a result")
