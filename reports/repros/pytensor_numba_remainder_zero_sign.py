# remainder on pytensor:numba: the result is -0.0 at [0], not 0.0 (4 of 4 elements are wrong)
# Only when the operands are contiguous, and the result has more than 3 elements, and a value is
# negative, and a value is positive. Only in float32, float64.
# Other backends: pytensor:py passes; pytensor:c passes; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-numba-remainder-6da9cc.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = "NUMBA"


a = pt.tensor(dtype="float32", shape=(), name="a")
b = pt.tensor(dtype="float32", shape=(4,), name="b")
out = pt.mod(a, b)
compute = pytensor.function([a, b], [out], on_unused_input="ignore")


def run(a, b):
    return compute(a, b)


a = np.array(-1, "float32")
b = np.array([1, 1, 1, 1], "float32")
result = run(a, b)[0]
actual = np.asarray(result)
assert not np.signbit(actual[0]), actual[0]
