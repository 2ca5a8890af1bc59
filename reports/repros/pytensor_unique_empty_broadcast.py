# unique on pytensor:py: the result has shape (1,), not (0,)
# Only when an earlier broadcast_to feeds it, and an axis is empty.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-unique-b1146b.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = pytensor.Mode(linker="py", optimizer="fast_run")
pytensor.config.cxx = ""


a = pt.tensor(dtype="float32", shape=(), name="a")
t1 = pt.broadcast_to(a, (0,))
out = pt.unique(t1)
compute = pytensor.function([a], [out], on_unused_input="ignore")


def run(a):
    return compute(a)


a = np.array(1, "float32")
result = run(a)[0]
actual = np.asarray(result)
assert actual.shape == (0,), actual.shape
