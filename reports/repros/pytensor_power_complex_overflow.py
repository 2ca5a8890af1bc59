# power on pytensor:py: the result is (nan+nanj), not -0j
# Only when a value is positive, and a value is negative. Only in complex64.
# Other backends: pytensor:c fails too; pytensor:numba passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-power-bf3ce4.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = pytensor.Mode(linker="py", optimizer="fast_run")
pytensor.config.cxx = ""


a = pt.tensor(dtype="complex64", shape=(), name="a")
b = pt.tensor(dtype="complex64", shape=(), name="b")
out = pt.pow(a, b)
compute = pytensor.function([a, b], [out], on_unused_input="ignore")


def run(a, b):
    return compute(a, b)


a = np.array(9+9j, "complex64")
b = np.array(-41+0j, "complex64")
result = run(a, b)[0]
actual = np.asarray(result)
expected = np.array(3.5844886044318815e-46-3.5844886044318815e-46j, "complex128")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=2.37e-38)
