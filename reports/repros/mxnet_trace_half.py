# trace on mxnet: the result is 0.295, not 0.294
# Only when offset is not given, and the values are finite, and more than 7 elements are reduced
# at a time, and no operand has a rank above 2, and an axis has length 3. Only in float16.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-trace-ba8be1.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.trace(a)
    mx.npx.waitall()
    return [out]


a = np.array([[-2.021, 1.88, -1.997], [2.348, -1.085, 3.703], [0.7144, -2.053, 3.4]], "float16")
result = run(mx.np.array(a, dtype=a.dtype, ctx=ctx))[0]
actual = result.asnumpy()
expected = np.array(0.2939453125, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=0.000586)
