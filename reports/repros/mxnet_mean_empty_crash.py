# mean on mxnet: the process ends with SIGFPE
# Only when an axis is empty.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 1.9.1 and NumPy 1.23.5. fuzzspec finding mxnet-mean-c81194.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a, d_out):
    a.attach_grad("write")
    a.grad[()] = np.nan
    with mx.autograd.record():
        out = mx.np.mean(a, axis=1)
    mx.autograd.backward([out], [d_out])
    mx.npx.waitall()
    return [out, a.grad]


a = np.zeros((0, 1), "float32")
d_out = np.zeros((0,), "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, d_out)]
print([x.asnumpy() for x in run(*inputs)])
