# var on pytensor:py: the result has dtype complex64, not float32
# Only in complex64, complex128. The same with std, moments.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-var-59deea.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="complex64", shape=(), name="a")
out = pt.var(a)
compute = pytensor.function([a], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a):
    return compute(a)


a = np.array(1+1j, "complex64")
result = run(a)[0]
dtype = str(result.dtype).strip("<>'").rpartition(".")[2].rstrip("_")
assert dtype == "float32", dtype
