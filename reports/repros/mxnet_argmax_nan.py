# argmax on mxnet: the result is 1, not 0
# Only when a value is NaN or infinite, and more than 1 element is reduced at a time. Only in
# float32, float64, float16. The same with argmin.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-argmax-dd7815.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.argmax(a)
    mx.npx.waitall()
    return [out]


a = np.array([np.nan, 2], "float32")
result = run(mx.np.array(a, dtype=a.dtype, ctx=ctx))[0]
actual = result.asnumpy()
expected = np.array(0, "int64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
