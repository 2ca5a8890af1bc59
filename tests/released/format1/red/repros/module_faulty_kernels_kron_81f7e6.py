# kron on module:faulty_kernels: the process ends with SIGABRT
# Only when an operand has rank 3 or more, and no operand has a rank above 3.
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-kron-81f7e6.

import numpy as np
import faulty_kernels as xp


def run(a, b):
    out = xp.kron(a, b)
    return [out]


a = np.array([[[1]]], "float32")
b = np.array(1, "float32")
print([np.asarray(x) for x in run(a, b)])
