# kron on pytensor:py: the result has shape (1,), not (1, 1, 1)
# Other backends: pytensor:c fails too; pytensor:numba not run: ModuleNotFoundError: No module
# named 'numba'; pytensor:jax not run: ModuleNotFoundError: No module named 'jax'.
# Seen with pytensor 2.17.3 and NumPy 1.25.2. fuzzspec finding pytensor-py-kron-5e7228.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="float32", shape=(), name="a")
b = pt.tensor(dtype="float32", shape=(1, 1, 1), name="b")
out = pt.slinalg.kron(a, b)
compute = pytensor.function([a, b], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a, b):
    return compute(a, b)


a = np.array(1, "float32")
b = np.array([[[1]]], "float32")
result = run(a, b)[0]
actual = np.asarray(result)
assert actual.shape == (1, 1, 1), actual.shape
