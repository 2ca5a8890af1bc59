# einsum on pytensor:numba: raises TypingError: Failed in nopython mode pipeline (step: nopython
# frontend)
# Only when lengths are left unknown, and the operands have the same rank, and an operand has rank
# 2 or more. Not in float32, float64, complex64, complex128.
# Other backends: pytensor:py passes; pytensor:c fails otherwise: raises NotImplementedError:
# type(x) is not double or float; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-numba-einsum-380350.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = "NUMBA"


a = pt.tensor(dtype="int32", shape=(None, None), name="a")
b = pt.tensor(dtype="int32", shape=(None, None), name="b")
out = pt.einsum("lj,lj->l", a, b)
compute = pytensor.function([a, b], [out], on_unused_input="ignore")


def run(a, b):
    return compute(a, b)


a = np.array([[1]], "int32")
b = np.array([[1]], "int32")
print([np.asarray(x) for x in run(a, b)])
