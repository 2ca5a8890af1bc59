# negative on pytensor:jax: raises OverflowError: Python integer -1 out of bounds for uint8
# Only in uint8, uint16, uint32, uint64.
# Other backends: pytensor:py fails too; pytensor:c fails too; pytensor:numba fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-jax-negative-e31b73.

import numpy as np
import jax
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("cpu")[0])


a = pt.tensor(dtype="uint8", shape=(), name="a")
out = pt.neg(a)
compute = pytensor.function([a], [out], mode="JAX")


def run(a):
    return compute(a)


a = np.array(1, "uint8")
print([np.asarray(x) for x in run(a)])
