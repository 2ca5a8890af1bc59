# prod on mxnet: the result is 0.0, not 1.0
# Only when an axis is empty.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 1.9.1 and NumPy 1.23.5. fuzzspec finding mxnet-prod-ff859c.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.prod(a)
    mx.npx.waitall()
    return [out]


a = np.zeros((0,), "float32")
result = run(mx.np.array(a, dtype=a.dtype, ctx=ctx))[0]
actual = result.asnumpy()
expected = np.array(1, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=4.82e-07)
