"""References in many styles of NumPy, each with a sound torch kernel that uses another formula."""

import math

import numpy as np
import scipy.special
import torch
import torch.nn.functional as F

import fuzzspec
from fuzzspec import Index, Mask, Range

FLOATS = ["float32", "float64", "float16", "bfloat16"]


def op(shapes, kernel, dtypes=FLOATS, **more):
    def widened(*tensors, **options):
        dtype = next(x.dtype for x in tensors if x.dtype not in (torch.bool, torch.int64))
        halves = (torch.float16, torch.bfloat16)
        results = kernel(*(x.float() if x.dtype in halves else x for x in tensors), **options)
        if isinstance(results, tuple):
            return tuple(x.to(dtype) if x.is_floating_point() else x for x in results)
        return results.to(dtype) if results.is_floating_point() else results

    def declare(reference):
        widened.__qualname__ = f"{reference.__name__}_kernel"
        globals()[widened.__qualname__] = widened
        declaration = fuzzspec.op(shapes=shapes, dtypes=dtypes, kernels={"torch": widened}, **more)
        return declaration(reference)

    return declare


@op("...", F.gelu, finite=True)
def gelu(x):
    return 0.5 * x * (1 + scipy.special.erf(x / math.sqrt(2)))


@op("...", torch.sigmoid)
def logistic(x):
    return 1 / (1 + np.exp(-x))


@op("...", F.leaky_relu, options={"negative_slope": [0.01, 0.3]})
def leaky(x, negative_slope):
    out = x.copy()
    out[x <= 0] *= negative_slope
    return out


@op("...", lambda x: F.hardtanh(x, -1, 2))
def clipped(x):
    return np.clip(x, -1, 2)


def rotated(x):
    n, d = x.shape[-2:]
    speeds = torch.exp(torch.arange(0, d, 2, dtype=x.dtype) * (-math.log(10000) / d))
    turns = torch.polar(x.new_ones(()), torch.outer(torch.arange(n, dtype=x.dtype), speeds))
    return torch.view_as_real(torch.complex(x[..., 0::2], x[..., 1::2]) * turns).flatten(-2)


@op("... n d", rotated, sizes={"d": range(2, 129, 2)}, finite=True)
def rope(x):
    n, d = x.shape[-2:]
    angles = np.arange(n)[:, None] * 10000.0 ** (-np.arange(0, d, 2) / d)
    out = np.empty(x.shape, x.dtype)
    out[..., ::2] = x[..., ::2] * np.cos(angles) - x[..., 1::2] * np.sin(angles)
    out[..., 1::2] = x[..., ::2] * np.sin(angles) + x[..., 1::2] * np.cos(angles)
    return out


@op(
    "m n",
    lambda x, k: tuple(x.topk(k)),
    options={"k": [1, 3]},
    sizes={"n": range(3, 999)},
    finite=True,
)
def top(x, k):
    positions = np.argsort(-x, axis=-1)[:, :k]
    return np.take_along_axis(x, positions, axis=-1), positions


@op("v d, ... n", lambda table, ids: F.embedding(ids, table), values={"ids": Index("v")})
def embed(table, ids):
    return table[ids]


@op(
    "n d, n, s",
    lambda x, to, like: x.new_zeros(len(like), x.shape[1]).index_add(0, to, x),
    values={"to": Index("s")},
)
def segment_sum(x, to, like):
    out = np.zeros((len(like), x.shape[1]))
    np.add.at(out, to, x)
    return out


def scanned(x, decay):
    steps = torch.arange(x.shape[-1], dtype=x.dtype)
    return x @ torch.triu(decay ** (steps - steps[:, None]).abs())


@op("b t", scanned, options={"decay": [0.5, 0.9]}, finite=True)
def moving_sum(x, decay):
    out, state = np.zeros_like(x), 0
    for t in range(x.shape[1]):
        state = decay * state + x[:, t]
        out[:, t] = state
    return out


@op(
    "m d, n d",
    lambda a, b: torch.cdist(a, b, compute_mode="donot_use_mm_for_euclid_dist"),
    finite=True,
)
def distances(a, b):
    return np.sqrt(np.square(a[:, None] - b[None]).sum(-1))


@op(
    "... n, ... n",
    lambda x, keep: x.masked_fill(~keep, -math.inf).softmax(-1),
    values={"keep": Mask()},
)
def masked_softmax(x, keep):
    scores = np.where(keep, x, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


@op(
    "... n, ... n",
    lambda x, keep: torch.where(keep, x, 0).sum(-1) / keep.sum(-1).clamp_min(1),
    values={"keep": Mask()},
)
def masked_mean(x, keep):
    count = keep.astype(x.dtype).sum(-1)
    return np.where(count > 0, np.sum(x, -1, where=keep) / np.maximum(count, 1), 0)


@op(
    "b c h w", lambda x: F.max_pool2d(x, 2), sizes=dict.fromkeys("hw", range(2, 65, 2)), empty=False
)
def pooled(x):
    b, c, h, w = x.shape
    return x.reshape(b, c, h // 2, 2, w // 2, 2).max(axis=(3, 5))


@op("... n", lambda x: torch.logcumsumexp(x, -1), values={"x": Range(-20, 20)})
def running_logsumexp(x):
    return np.log(np.cumsum(np.exp(np.asarray(x, dtype=np.float64)), axis=-1))


@op(
    "n, n",
    lambda p, q: F.binary_cross_entropy(p, q),
    values={"p": Range(0.01, 0.99), "q": Range(0, 1)},
    empty=False,
)
def cross_entropy(p, q):
    return -np.mean(q * np.log(p) + (1 - q) * np.log1p(-p))


@op("... n", lambda x, axis: x.argmax(axis), options={"axis": [-1, 0]})
def winner(x, axis):
    return np.argmax(x, axis)


@op("... n, ... n", lambda a, b: ((a ^ b) & 15).sum(-1), dtypes=["int32"])
def nibbles(a, b):
    return np.sum(np.bitwise_xor(a, b) & 15, axis=-1)


@op("n", lambda x: torch.diag_embed(x).rot90() + x[:, None], finite=True)
def turned(x):
    return np.rot90(np.diag(x)) + np.stack([x] * max(len(x), 1), 1)
