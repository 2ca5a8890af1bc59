# sum on mxnet: the result is nan, not inf
# Only when a value is infinite, and more than 1 element is reduced at a time, and an operand has
# rank 2 or more, and an axis is given. Only in float32, float64, float16. The same with mean.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-sum-b27cea.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.sum(a, axis=0)
    mx.npx.waitall()
    return [out]


a = np.array([[np.inf], [2]], "float32")
result = run(mx.np.array(a, dtype=a.dtype, ctx=ctx))[0]
actual = result.asnumpy()
expected = np.array([np.inf], "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
