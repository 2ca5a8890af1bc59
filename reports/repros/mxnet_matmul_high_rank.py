# matmul on mxnet: the process ends with SIGSEGV
# Only when an axis is longer than 1, and an operand has rank 6 or more.
# Other backends: mxnet:hybrid fails otherwise: raises BatchGEMM: Check failed: dst.size(1) ==
# sleft[1] && dst.size(2) == sright[2] && sleft[2] == sright[1]: matrix shape mismatchdst:
# (2,1,1).
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-matmul-3075bb.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a, b):
    out = mx.np.matmul(a, b)
    mx.npx.waitall()
    return [out]


a = np.array([[[[[[1]]], [[[2]]]]]], "float32")
b = np.array([1], "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, b)]
print([x.asnumpy() for x in run(*inputs)])
