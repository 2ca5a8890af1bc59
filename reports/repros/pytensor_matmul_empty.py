# matmul on pytensor:py: raises ValueError: cannot reshape array of size 0 into shape (0)
# Only when lengths are left unknown, and an axis is empty, and an operand has rank 3 or more.
# Other backends: pytensor:c fails too; pytensor:numba fails otherwise: raises ValueError: total
# size of new array must be unchanged; pytensor:jax fails otherwise: raises ZeroDivisionError:
# integer modulo by zero.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-matmul-3b5bbb.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="float32", shape=(None, None, None), name="a")
b = pt.tensor(dtype="float32", shape=(None,), name="b")
out = pt.matmul(a, b)
compute = pytensor.function([a, b], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a, b):
    return compute(a, b)


a = np.zeros((1, 1, 0), "float32")
b = np.zeros((0,), "float32")
print([np.asarray(x) for x in run(a, b)])
