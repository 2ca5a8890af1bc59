# set_part on mxnet: changes its input a
# Only when an earlier nan_to_num feeds it, and the result is written in place. Not in float32,
# float64, float16. The same with add_part.
# Other backends: mxnet:hybrid not run: the target writes nothing in place.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-set_part-fcab70.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    t1 = mx.np.nan_to_num(a)
    t1[:1] = 2
    out = t1
    mx.npx.waitall()
    return [out]


a = np.array([1], "int32")
tensors = [mx.np.array(a.copy(), dtype=a.copy().dtype, ctx=ctx)]
run(*tensors)
after = tensors[0].asnumpy()
np.testing.assert_array_equal(after, a, "the call changed its input")
