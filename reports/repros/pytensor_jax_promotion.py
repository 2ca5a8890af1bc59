# outer on pytensor:jax: the result has dtype float32, not float64
# Only when dtypes are mixed.
# Other backends: pytensor:py passes; pytensor:c passes; pytensor:numba passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-jax-outer-7b161a.

import numpy as np
import jax
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("cpu")[0])


a = pt.tensor(dtype="int32", shape=(), name="a")
b = pt.tensor(dtype="float32", shape=(), name="b")
out = pt.outer(a, b)
compute = pytensor.function([a, b], [out], mode="JAX")


def run(a, b):
    return compute(a, b)


a = np.array(1, "int32")
b = np.array(1, "float32")
result = run(a, b)[0]
dtype = str(result.dtype).strip("<>'").rpartition(".")[2].rstrip("_")
assert dtype == "float64", dtype
