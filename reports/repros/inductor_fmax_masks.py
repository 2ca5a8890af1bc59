# fmax on torch:compile: raises InductorError: CppCompileError: C++ compile error: no match for
# ‘operator<’ (operand types are ‘at::vec::CPU_CAPABILITY::VecMask<unsigned char, 1>’ and
# ‘at::vec::CPU_CAPABILITY::VecMask<float, 1>’)
# Only when an earlier less feeds it, and the operands have one dtype, and an axis is longer than
# 1. The budget ended before every trait was tried.
# Other backends: torch passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-compile-fmax-bb8d20.

import numpy as np
import torch
import torch._dynamo

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.


@torch.compile(fullgraph=True, dynamic=False)  # uint8[], uint8[2], bool[]
def compute(a, b, c):
    assert torch.compiler.is_compiling(), "fell back to eager"
    t1 = torch.less(a, b)
    out = torch.fmax(c, t1)
    return out


def run(a, b, c):
    out = compute(a, b, c)
    return [out]


a = np.array(1, "uint8")
b = np.array([1, 2], "uint8")
c = np.array(True, "bool")
inputs = [torch.from_numpy(x) for x in (a, b, c)]
print([x.numpy(force=True) for x in run(*inputs)])
