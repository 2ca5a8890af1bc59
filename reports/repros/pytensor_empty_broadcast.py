# sum on pytensor:py: the result is nan, not 0.0
# Only when an earlier broadcast step feeds it, and lengths are left unknown, and an axis is
# empty. Only in float32, float64, float16, complex64, complex128.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-sum-100395.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="float32", shape=(), name="a")
n0 = pt.lscalar("n0")
t1 = pt.broadcast_to(a, (n0,))
out = pt.sum(t1)
compute = pytensor.function([a, n0], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"), on_unused_input="ignore")


def run(a, n0):
    return compute(a, n0)


a = np.array(np.nan, "float32")
result = run(a, n0=0)[0]
actual = np.asarray(result)
expected = np.array(0, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
