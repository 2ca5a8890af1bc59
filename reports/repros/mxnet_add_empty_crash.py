# add on mxnet: the process ends with SIGSEGV
# Only when an axis is empty. The same with multiply, subtract.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-add-203d22.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a, b, d_out):
    a.attach_grad("write")
    a.grad[()] = np.nan
    b.attach_grad("write")
    b.grad[()] = np.nan
    with mx.autograd.record():
        out = mx.np.add(a, b)
    mx.autograd.backward([out], [d_out])
    mx.npx.waitall()
    return [out, a.grad, b.grad]


a = np.array(1, "float64")
b = np.zeros((0,), "float32")
d_out = np.zeros((0,), "float64")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, b, d_out)]
print([x.asnumpy() for x in run(*inputs)])
