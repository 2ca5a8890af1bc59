# round on pytensor:c: the result is 0.0, not -0.0
# Only when a value is negative, and a value is close to zero. Not in float16.
# Other backends: pytensor:py passes; pytensor:numba passes; pytensor:jax passes.
# Seen with pytensor 3.4.1 and NumPy 2.5.5. fuzzspec finding pytensor-c-round-31750a.

import numpy as np
import pytensor
import pytensor.tensor as pt

pytensor.config.on_opt_error = "raise"
pytensor.config.mode = pytensor.Mode(linker="cvm", optimizer="fast_run")

from pathlib import Path

import scipy

# With no BLAS to link, the C linker calls NumPy in its place. SciPy's wheels hold one.
for blas in Path(scipy.__file__).parent.parent.glob("scipy.libs/lib*openblas*.so"):
    folder, prefix = blas.parent, "scipy_" * ("scipy" in blas.name)
    flags = [f"-L{folder}", f"-Wl,-rpath,{folder}", f"-l{blas.stem[3:]}"]
    names = [kind + name for kind in "sd" for name in ("dot_", "ger_", "gemv_", "gemm_")]
    flags += [f"-D{name}={prefix}{name}" for name in names]
    pytensor.config.blas__ldflags = pytensor.config.blas__ldflags or " ".join(flags)


a = pt.tensor(dtype="float32", shape=(), name="a")
out = pt.round(a)
compute = pytensor.function([a], [out], on_unused_input="ignore")


def run(a):
    return compute(a)


a = np.array(-0.00025269575, "float32")
result = run(a)[0]
actual = np.asarray(result)
assert np.signbit(actual[()]), actual[()]
