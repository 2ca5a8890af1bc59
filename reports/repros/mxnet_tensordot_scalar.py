# tensordot on mxnet: raises Assignment: Check failed: eshape[0] == 0 || eshape == dshape: Shape
# of Tensors are not consistent with target, eshape: (1,) dshape:(4,)
# Only when axes is a pair, and the operands differ in rank.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-tensordot-7f89e7.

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
        out = mx.np.tensordot(a, b, axes=((), ()))
    mx.autograd.backward([out], [d_out])
    mx.npx.waitall()
    return [out, a.grad, b.grad]


a = np.array(1, "float32")
b = np.array([1], "float32")
d_out = np.array([2], "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, b, d_out)]
print([x.asnumpy() for x in run(*inputs)])
