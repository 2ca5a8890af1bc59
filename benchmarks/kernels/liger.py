"""`fuzzspec run --ops liger.py --target torch`, with liger-kernel installed."""

import layers
import numpy as np

import fuzzspec


def op(shapes, function, **more):
    kernels = {"torch": f"liger_kernel.ops.{function}.apply"}
    return fuzzspec.op(shapes=shapes, dtypes=["float32", "float16"], kernels=kernels, **more)


@op("... n", "softmax:LigerSoftmaxFunction")
def liger_softmax(x):
    return layers.softmax(x)


@op("... n, ... n", "swiglu:LigerSiLUMulFunction")
def liger_swiglu(gate, x):
    return layers.silu(gate) * x


@op("... n, ... n", "geglu:LigerGELUMulFunction")
def liger_geglu(gate, x):
    return layers.tanh_gelu(gate) * x


def rms_norm(x, w, eps):
    from liger_kernel.ops.rms_norm import LigerRMSNormFunction

    return LigerRMSNormFunction.apply(x, w, eps, 0.0, "llama", False)  # Not in place.


@fuzzspec.op(
    shapes="... n, n",
    options={"eps": [1e-6]},
    dtypes=["float32", "float16"],
    kernels={"torch": rms_norm},
)
def liger_rms_norm(x, w, eps):
    return x / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + eps) * w
