# repeat on mxnet: the call does not return
# Only when an axis is longer than 2048.
# Other backends: mxnet:hybrid fails too.
# Seen with mxnet 2.0.0beta1 and NumPy 1.23.5. fuzzspec finding mxnet-repeat-b25d93.

import faulthandler

import numpy as np
import mxnet as mx

mx.npx.set_np()
ctx = mx.cpu(0)


def run(a):
    out = mx.np.repeat(a, repeats=2)
    mx.npx.waitall()
    return [out]


i = np.arange(0, 327670)
a = (i % 101 + 1).astype("float32")
a = a.reshape(10, 32767, 1)
faulthandler.dump_traceback_later(10, exit=True)
print([x.asnumpy() for x in run(mx.np.array(a, dtype=a.dtype, ctx=ctx))])
