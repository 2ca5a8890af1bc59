# floor on mxnet: the process ends with SIGSEGV
# Only when an earlier where feeds it. The same with ceil, trunc.
# Other backends: mxnet:hybrid passes.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-floor-81a320.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a, b, c, d_out):
    b.attach_grad("write")
    b.grad[()] = np.nan
    c.attach_grad("write")
    c.grad[()] = np.nan
    with mx.autograd.record():
        t1 = mx.np.where(a, b, c)
        t2 = mx.np.multiply(t1, 2)
        out = mx.np.floor(t2)
    mx.autograd.backward([out], [d_out])
    mx.npx.waitall()
    return [out, b.grad, c.grad]


a = np.array(True, "bool")
b = np.array(1, "float32")
c = np.array(1, "float32")
d_out = np.array(2, "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, b, c, d_out)]
print([x.asnumpy() for x in run(*inputs)])
