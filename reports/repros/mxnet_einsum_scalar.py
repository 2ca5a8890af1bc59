# einsum on mxnet: raises MXNetError: Check failed: i >= 0 && i < ndim(): index = 1539294704 must
# be in range [0, 1)
# Not in float16.
# Other backends: mxnet:hybrid passes.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-einsum-9a8938.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a, d_out):
    a.attach_grad("write")
    a.grad[()] = np.nan
    with mx.autograd.record():
        out = mx.np.einsum("->", a)
    mx.autograd.backward([out], [d_out])
    mx.npx.waitall()
    return [out, a.grad]


a = np.array(1, "float32")
d_out = np.array(2, "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, d_out)]
print([x.asnumpy() for x in run(*inputs)])
