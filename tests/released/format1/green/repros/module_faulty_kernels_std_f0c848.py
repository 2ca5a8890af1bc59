# std on module:faulty_kernels: raises RuntimeError:
# Seen with faulty_kernels 2.4.6 and NumPy 2.4.6. fuzzspec finding
# module-faulty_kernels-std-f0c848.

import numpy as np
import faulty_kernels as xp


def run(a):
    out = xp.std(a)
    return [out]


a = np.array([[[[1]]]], "float32")
print([np.asarray(x) for x in run(a)])
