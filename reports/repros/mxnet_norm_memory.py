# norm on mxnet: raises MXNetError: Failed to allocate CPU Memory
# Only when more than 65535 elements are reduced at a time, and the result has rank 1 or more, and
# the longest axis is 3 past a multiple of 4. The budget ended before every trait was tried. It is
# not fully shrunk.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-norm-ba69bd.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.linalg.norm(a, axis=(2, 3))
    mx.npx.waitall()
    return [out]


i = np.arange(0, 131070)
a = (i % 101 + 1).astype("float64")
a = a.reshape(1, 1, 65535, 2, 1)
print([x.asnumpy() for x in run(mx.np.array(a, dtype=a.dtype, ctx=ctx))])
