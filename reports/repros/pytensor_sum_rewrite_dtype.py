# sum on pytensor:py: raises TypeError: Cannot convert Type Scalar(float64, shape=()) (of Variable
# Mul.0) into Type Scalar(float32, shape=()). You can try to manually convert Mul.0 into a
# Scalar(float32, shape=()).
# Only when an earlier reduction step feeds it, and lengths are left unknown, and dtypes are
# mixed, and an operand has rank 1 or more. The same with mean, prod.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-sum-0d39a9.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="float64", shape=(None, None), name="a")
t1 = pt.min(a, axis=0)
out = pt.sum(t1, dtype="float32")
compute = pytensor.function([a], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a):
    return compute(a)


a = np.array([[1]], "float64")
print([np.asarray(x) for x in run(a)])
