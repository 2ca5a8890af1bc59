# min on pytensor:py: the result is False, not True
# Only when all of an operand's values are positive. Only in bool.
# Other backends: pytensor:c passes; pytensor:numba passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-min-e6c757.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="bool", shape=(), name="a")
out = pt.min(a)
compute = pytensor.function([a], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a):
    return compute(a)


a = np.array(True, "bool")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(True, "bool")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
