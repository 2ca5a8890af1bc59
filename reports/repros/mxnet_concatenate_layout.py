# sum on mxnet:hybrid: the process ends with SIGSEGV
# Only when an earlier concatenate feeds it, and keepdims is off, and more than 2 elements are
# reduced at a time, and the result has more than 1 element, and the result's size is at most 2.
# Only in float32. The same with mean.
# Other backends: mxnet fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-hybrid-sum-566497.

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


class Block(mx.gluon.HybridBlock):  # float32[2, 1], float32[2, 2]
    def forward(self, a, b):
        t1 = mx.np.concatenate([a, b], axis=1)
        out = mx.np.sum(t1, axis=1)
        return out


block = Block()
block.hybridize()


def run(a, b):
    out = block(a, b)
    mx.npx.waitall()
    return [out]


a = np.array([[1], [2]], "float32")
b = np.array([[1, 2], [3, 4]], "float32")
inputs = [mx.np.array(x, dtype=x.dtype, ctx=ctx) for x in (a, b)]
print([x.asnumpy() for x in run(*inputs)])
