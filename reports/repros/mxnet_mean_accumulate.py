# mean on mxnet: the gradient of a is 4.5 at [0], not 8.0 (2 of 2 elements are wrong)
# Only when more than 1 element is reduced at a time. The same with var, std, moments.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-mean-cf9166.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a, d_out):
    a.attach_grad("add")
    a.grad[()] = 7
    with mx.autograd.record():
        out = mx.np.mean(a)
    mx.autograd.backward([out], [d_out])
    mx.npx.waitall()
    return [out, a.grad]


a = np.array([1, 2], "float32")
d_out = np.array(2, "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, d_out)]
result = run(*inputs)[1]
actual = result.asnumpy()
expected = np.array([8, 8], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=7.95e-06)
