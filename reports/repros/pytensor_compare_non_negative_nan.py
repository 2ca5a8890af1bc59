# greater on pytensor:py: the result is True, not False
# Only when an earlier elementwise step feeds it, and a Python number is negative, and a value is
# NaN. The same with greater_equal.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-greater-dc8d98.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = pytensor.Mode(linker="py", optimizer="fast_run")
pytensor.config.cxx = ""


a = pt.tensor(dtype="float32", shape=(), name="a")
t1 = pt.square(a)
out = pt.gt(t1, np.float32(-1))
compute = pytensor.function([a], [out], on_unused_input="ignore")


def run(a):
    return compute(a)


a = np.array(np.nan, "float32")
result = run(a)[0]
actual = np.asarray(result)
expected = np.array(False, "bool")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_array_equal(actual, expected)
