# sum on pytensor:py: raises OverflowError: Python integer 2147483648 out of bounds for int32
# Only when an earlier elementwise step feeds it, and an operand is 0-d, and a value is near the
# limit of its dtype. Only in int32, int8, int16, uint8, uint16, uint32. The same with mean, var,
# std, moments, prod, argmin.
# Other backends: pytensor:c passes; pytensor:numba passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-sum-af442a.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="int32", shape=(), name="a")
b = pt.tensor(dtype="int32", shape=(), name="b")
t1 = pt.add(a, b)
out = pt.sum(t1)
compute = pytensor.function([a, b], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a, b):
    return compute(a, b)


a = np.array(1, "int32")
b = np.array(2147483647, "int32")
print([np.asarray(x) for x in run(a, b)])
