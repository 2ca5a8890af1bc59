# mean on mxnet: the result is inf, not 50.5
# Only when more than 1024 elements are reduced at a time. Only in float16.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 1.9.1 and NumPy 1.23.5. fuzzspec finding mxnet-mean-7ca7a5.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.mean(a)
    mx.npx.waitall()
    return [out]


i = np.arange(0, 1298)
a = (i % 101 + 1).astype("float16")
result = run(mx.np.array(a, dtype=a.dtype, ctx=ctx))[0]
actual = result.asnumpy()
expected = np.array(50.503081664098616, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=0.0996)
