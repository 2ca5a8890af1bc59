# einsum on mxnet: the gradient of b is 6.0, not -4.0
# Only when an axis is longer than 1, and the operands have the same rank.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-einsum-e11b3a.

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
        out = mx.np.einsum("l,l->l", a, b)
    mx.autograd.backward([out], [d_out])
    mx.npx.waitall()
    return [out, a.grad, b.grad]


a = np.array([1, 2], "float32")
b = np.array([1], "float32")
d_out = np.array([2, -3], "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, b, d_out)]
result = run(*inputs)[2]
actual = result.asnumpy()
expected = np.array([-4], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
