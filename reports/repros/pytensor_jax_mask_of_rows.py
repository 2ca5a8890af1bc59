# setitem on pytensor:jax: raises ValueError: Incompatible Elemwise input shapes [(1, 3), (1, 1),
# (3, 2)]
# Only when the result has more than 3 elements, and the third operand has rank 1 at most. The
# same with add_at.
# Other backends: pytensor:py passes; pytensor:c passes; pytensor:numba passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-jax-setitem-63cb2e.

import re

import numpy as np
import jax
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = "JAX"
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("cpu")[0])


a = pt.tensor(dtype="float32", shape=(3, 2), name="a")
b = pt.tensor(dtype="float32", shape=(), name="b")
c = pt.tensor(dtype="bool", shape=(3,), name="c")
out = pt.set_subtensor(a[c], b)
compute = pytensor.function([a, b, c], [out], on_unused_input="ignore")


def run(a, b, c):
    return compute(a, b, c)


a = np.array([[1, 2], [3, 4], [5, 6]], "float32")
b = np.array(1, "float32")
c = np.array([True, False, True], "bool")
try:
    print([np.asarray(x) for x in run(a, b, c)])
except Exception as error:
    declared = ['Runtime broadcasting not allowed|SpecifyShape: Got shape', 'NonConcreteBooleanIndexError|is data-dependent|`: Nonzero|sequences of concrete values']
    if not any(re.search(x, f"{type(error).__name__}: {error}") for x in declared):
        raise
