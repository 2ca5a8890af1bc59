# cumsum on pytensor:py: the result has dtype int64, not int32
# Only when lengths are left unknown, and an operand has rank 1 or more. Only in int32, int8,
# int16, uint8, uint16, uint32.
# Other backends: pytensor:c passes; pytensor:numba fails too; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-cumsum-c9d915.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="int32", shape=(None,), name="a")
out = pt.cumsum(a)
compute = pytensor.function([a], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a):
    return compute(a)


a = np.array([1], "int32")
result = run(a)[0]
dtype = str(result.dtype).strip("<>'").rpartition(".")[2].rstrip("_")
assert dtype == "int32", dtype
