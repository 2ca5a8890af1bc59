# inner on mxnet: the process ends with SIGABRT
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-inner-7d21a2.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a, b):
    out = mx.np.inner(a, b)
    mx.npx.waitall()
    return [out]


a = np.array(1, "float32")
b = np.array(1, "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, b)]
print([x.asnumpy() for x in run(*inputs)])
