# sum on pytensor:jax: the result has dtype float64, not float32
# Only when more than 1 element is reduced at a time. Only in float32, float16, complex64. The
# same with mean.
# Other backends: pytensor:py passes; pytensor:c passes; pytensor:numba passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-jax-sum-050971.

import numpy as np
import jax
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("cpu")[0])


a = pt.tensor(dtype="float32", shape=(2,), name="a")
out = pt.sum(a)
compute = pytensor.function([a], [out], mode="JAX")


def run(a):
    return compute(a)


a = np.array([1, 2], "float32")
result = run(a)[0]
dtype = str(result.dtype).strip("<>'").rpartition(".")[2].rstrip("_")
assert dtype == "float32", dtype
