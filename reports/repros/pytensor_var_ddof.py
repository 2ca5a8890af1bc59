# var on pytensor:py: the result is inf, not 0.5
# Only when ddof is not 0, and several axes are reduced. The same with std, moments.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.0.7 and NumPy 2.4.6. fuzzspec finding pytensor-py-var-eedbde.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="float64", shape=(2, 1), name="a")
out = pt.var(a, ddof=1)
compute = pytensor.function([a], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a):
    return compute(a)


a = np.array([[1], [2]], "float64")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(0.5, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=5.9e-15)
