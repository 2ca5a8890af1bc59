# prod on pytensor:py: the gradient of a is 0.0, not 2.0
# Only when an operand is 0-d, and a value is zero.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-prod-b0eb39.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="float32", shape=(), name="a")
d_out = pt.tensor(dtype="float32", shape=(), name="d_out")
out = pt.prod(a)
gradients = pt.grad(None, [a], known_grads={out: d_out}, disconnected_inputs="ignore")
compute = pytensor.function([a, d_out], [out, *gradients], mode=pytensor.Mode(linker="py", optimizer="fast_run"), on_unused_input="ignore")


def run(a, d_out):
    return compute(a, d_out)


a = np.array(0, "float32")
d_out = np.array(2, "float32")
result = run(a, d_out)[1]
actual = np.asarray(result)
expected = np.array(2, "float64")
assert actual.shape == expected.shape, actual.shape
np.testing.assert_allclose(actual, expected, rtol=0, atol=3.37e-06)
