# var on pytensor:py: the result has dtype float64, not float32
# Only when ddof is not 0. The same with std, moments.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.0.7 and NumPy 2.4.6. fuzzspec finding pytensor-py-var-b695fa.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="float32", shape=(1,), name="a")
out = pt.var(a, ddof=1)
compute = pytensor.function([a], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a):
    return compute(a)


a = np.array([1], "float32")
result = run(a)[0]
dtype = str(result.dtype).strip("<>'").rpartition(".")[2].rstrip("_")
assert dtype == "float32", dtype
