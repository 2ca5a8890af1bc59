# floor_divide on mxnet: the result is inf, not 1.024e+06
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding case.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a, b):
    out = mx.np.floor_divide(a, b)
    mx.npx.waitall()
    return [out]


a = np.array(1e+03, "float16")
b = np.array(0.0009765625, "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, b)]
result = run(*inputs)[0]
actual = result.asnumpy()
expected = np.array(1024000, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
