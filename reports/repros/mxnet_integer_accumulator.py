# prod on mxnet: the result is -2.6724147e+08, not 8.322693e+09
# Only when dtype= is given, and more than 4 elements are reduced at a time, and a value is near
# the limit of its dtype, and all of an operand's values are positive.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-prod-ceda74.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.prod(a, dtype="float32")
    mx.npx.waitall()
    return [out]


a = np.array([95, 97, 96, 98, 96], "int8")
result = run(mx.np.array(a, dtype=a.dtype, ctx=ctx))[0]
actual = result.asnumpy()
expected = np.array(8322693120, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=14000.0)
