# power on pytensor:py: the result is 0.0, not 4.65e-06
# Only when a Python number is negative, and a value is beyond 2^7. Only in float16.
# Other backends: pytensor:c fails too; pytensor:numba not run: Numba has no float16; pytensor:jax
# fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-power-5bdac9.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = pytensor.Mode(linker="py", optimizer="fast_run")
pytensor.config.cxx = ""


a = pt.tensor(dtype="float16", shape=(), name="a")
out = pt.pow(a, np.float16(-2))
compute = pytensor.function([a], [out], on_unused_input="ignore")


def run(a):
    return compute(a)


a = np.array(463, "float16")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(4.664853593569966e-06, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=1.45e-07)
