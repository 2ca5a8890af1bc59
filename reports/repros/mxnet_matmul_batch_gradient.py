# matmul on mxnet: the gradient of a is 7.0 at [0, 0, 0, 0], not -4.0 (2 of 2 elements are wrong)
# Only when the result has more than 2 elements, and an axis of length 1 is broadcast. The same
# with einsum.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-matmul-559cc7.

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
        out = mx.np.matmul(a, b)
    mx.autograd.backward([out], [d_out])
    mx.npx.waitall()
    return [out, a.grad, b.grad]


a = np.array([[[[1]]], [[[2]]]], "float32")
b = np.array([[[1]], [[2]]], "float32")
d_out = np.array([[[[2]], [[-3]]], [[[5]], [[1]]]], "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, b, d_out)]
result = run(*inputs)[1]
actual = result.asnumpy()
expected = np.array([[[[-4]]], [[[7]]]], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
