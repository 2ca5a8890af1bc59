# einsum on pytensor:py: raises TypeError: The type of the replacement (Matrix(float32, shape=(2,
# 0))) must be compatible with the type of the original Variable (Matrix(float32, shape=(1, 0))).
# Only when lengths are constants of the graph, and an axis is empty, and the operands differ in
# rank, and every operand has rank 1 or more.
# Other backends: pytensor:c fails too; pytensor:numba fails too; pytensor:jax fails too.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-py-einsum-ab0e23.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.cxx = ""


a = pt.tensor(dtype="float32", shape=(2, 0), name="a")
b = pt.tensor(dtype="float32", shape=(1,), name="b")
out = pt.einsum("ki,l->lki", a, b)
compute = pytensor.function([a, b], [out], mode=pytensor.Mode(linker="py", optimizer="fast_run"))


def run(a, b):
    return compute(a, b)


a = np.zeros((2, 0), "float32")
b = np.array([1], "float32")
print([np.asarray(x) for x in run(a, b)])
