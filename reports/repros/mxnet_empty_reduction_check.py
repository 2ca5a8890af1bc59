# broadcast_to on mxnet: raises MXNetError: Check failed: this->shape_.Size() == shape.Size() (0
# vs. 1) : Shape size mismatch 0 v.s. 1
# Only when an axis is empty, and the broadcast is spelled with like.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-broadcast_to-91c291.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a, d_out):
    a.attach_grad("write")
    a.grad[()] = np.nan
    with mx.autograd.record():
        out = mx.nd.broadcast_like(a.as_nd_ndarray(), mx.np.zeros((0,), "float32", ctx=ctx).as_nd_ndarray()).as_np_ndarray()
    mx.autograd.backward([out], [d_out])
    mx.npx.waitall()
    return [out, a.grad]


a = np.zeros((0,), "float32")
d_out = np.zeros((0,), "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, d_out)]
print([x.asnumpy() for x in run(*inputs)])
