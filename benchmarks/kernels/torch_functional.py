"""`fuzzspec run --ops torch_functional.py --target torch`."""

import layers
import numpy as np
import torch.nn.functional as F

import fuzzspec

FLOATS = ["float32", "float64", "float16", "bfloat16"]


def op(shapes, kernel, **more):
    return fuzzspec.op(shapes=shapes, dtypes=FLOATS, kernels={"torch": kernel}, **more)


@op("...", "torch.nn.functional:gelu", options={"approximate": ["none", "tanh"]})
def gelu(x, approximate):
    return layers.gelu(x) if approximate == "none" else layers.tanh_gelu(x)


@op("...", "torch.nn.functional:mish")
def mish(x):
    return x * np.tanh(np.logaddexp(0, x))


@op("... n", "torch.nn.functional:normalize", options={"dim": [-1], "p": [2, 1]})
def normalize(x, dim, p):
    return x / np.maximum(np.linalg.norm(x, p, dim, keepdims=True), 1e-12)


@op("... n, ... n", "torch.nn.functional:huber_loss", options={"reduction": ["none"]})
def huber_loss(x, target, reduction):
    size = np.abs(x - target)
    return np.where(size < 1, size**2 / 2, size - 0.5)


@op("b c n, o c k", "torch.nn.functional:conv1d", options={"padding": [0, 2]}, empty=False)
def conv1d(x, w, padding):
    padded = np.pad(x, [(0, 0), (0, 0), (padding, padding)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, w.shape[-1], axis=-1)
    return np.einsum("bcnk,ock->bon", windows, w)


@op("b c n, c, c", lambda x, w, b: F.group_norm(x, 1, w, b), empty=False)
def group_norm(x, w, b):
    rows = layers.standardised(x.reshape(len(x), -1))
    return rows.reshape(x.shape) * w[:, None] + b[:, None]


@op(
    "b h m d, b h n d, b h n d",
    "torch.nn.functional:scaled_dot_product_attention",
    options={"is_causal": [False, True]},
    values=dict.fromkeys("qkv", fuzzspec.Range(-6, 6)),
)
def attention(q, k, v, is_causal):
    return layers.attention(q, k, v, is_causal)
