# max on pytensor:numba: answers with shape () where NumPy raises: zero-size array to reduction
# operation maximum which has no identity
# The same with min.
# Other backends: pytensor:py passes; pytensor:c passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-numba-max-56f859.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"


a = pt.tensor(dtype="float32", shape=(0,), name="a")
out = pt.max(a)
compute = pytensor.function([a], [out], mode="NUMBA")


def run(a):
    return compute(a)


a = np.zeros((0,), "float32")
try:
    [np.asarray(x) for x in run(a)]
except Exception:
    pass
else:
    raise AssertionError("NumPy refuses this call, but it gave a result")
