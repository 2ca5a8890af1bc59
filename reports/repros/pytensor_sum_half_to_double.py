# sum on pytensor:py: the result is 45.226646423339844, not 45.22664546966553
# Only when dtype= is given, and more than 4 elements are reduced at a time, and a value is very
# close to zero. The same with mean.
# Other backends: pytensor:c fails too; pytensor:numba not run: Numba has no float16; pytensor:jax
# fails otherwise: the result has dtype float32, not float64.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-sum-d38323.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = pytensor.Mode(linker="py", optimizer="fast_run")
pytensor.config.cxx = ""


a = pt.tensor(dtype="float16", shape=(6,), name="a")
out = pt.sum(a, dtype="float64")
compute = pytensor.function([a], [out], on_unused_input="ignore")


def run(a):
    return compute(a)


a = np.array([-0.0002527, 0.00235, -0.02496, 0.2935, -1.356, 46.3], "float16")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(45.22664546966553, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=1.71e-13)
