# tensordot on pytensor:py: raises ValueError: attempt to get argmax of an empty sequence
# Only when an earlier eye feeds it. The same with dot, matmul, vecdot.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-tensordot-94b221.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = pytensor.Mode(linker="py", optimizer="fast_run")
pytensor.config.cxx = ""


a = pt.tensor(dtype="float32", shape=(0,), name="a")
t1 = pt.eye(n=0, dtype="float32")
out = pt.tensordot(t1, a, axes=1)
compute = pytensor.function([a], [out], on_unused_input="ignore")


def run(a):
    return compute(a)


a = np.zeros((0,), "float32")
print([np.asarray(x) for x in run(a)])
