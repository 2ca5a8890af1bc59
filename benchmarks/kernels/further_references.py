"""Other ops than those of references.py, in other parts of NumPy."""

import numpy as np

import fuzzspec
from fuzzspec import Index, Mask, Range

FLOATS = ["float32", "float64", "float16", "bfloat16"]


def declared(shapes, **more):
    def declare(reference):
        kernels = {"torch": f"further_kernels:{reference.__name__}"}
        return fuzzspec.op(shapes=shapes, dtypes=FLOATS, kernels=kernels, **more)(reference)

    return declare


@declared("... n, n")
def bias_gelu(x, bias):
    x = x + bias
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


@declared("...", options={"beta": [1.0, 4.0]})
def soft_plus(x, beta):
    return np.logaddexp(0, beta * x) / beta


@declared("... n, ... n")
def cosine(a, b):
    lengths = [np.maximum(np.linalg.norm(x, axis=-1), 1e-8) for x in (a, b)]
    return np.einsum("...n,...n->...", a, b) / (lengths[0] * lengths[1])


@declared("... n")
def suffix_sums(x):
    return np.flip(np.cumsum(np.flip(x, -1), axis=-1), -1)


@declared("... n")
def row_logsumexp(x):
    top = np.max(x, axis=-1)
    return top + np.log(np.sum(np.exp(x - np.expand_dims(top, -1)), axis=-1))


@declared("v d, m k, m k", values={"ids": Index("v")})
def bag(table, ids, weights):
    return (np.take(table, ids, axis=0) * weights[..., None]).sum(axis=1)


@declared("b n c, 3 c")
def causal_conv(x, w):
    padded = np.pad(x, ((0, 0), (2, 0), (0, 0)))
    return sum(padded[:, at : at + x.shape[1]] * w[at] for at in range(3))


@declared("... n, ... n, ... n", sizes={"n": range(2, 2049, 2)})
def rotary(x, cos, sin):
    first, second = np.split(x, 2, axis=-1)
    return x * cos + np.concatenate([-second, first], axis=-1) * sin


@declared("m n, m n", options={"delta": [1.0, 0.25]})
def huber(x, y, delta):
    gap = np.abs(x - y)
    return np.where(gap <= delta, 0.5 * gap**2, delta * (gap - 0.5 * delta)).mean(axis=1)


@declared("m n, m n", values={"p": Range(1e-3, 1), "q": Range(1e-3, 1)})
def divergence(p, q):
    return np.sum(p * (np.log(p) - np.log(q)), axis=-1)


@declared("...", options={"step": [0.5, 0.125]}, gradients=False)
def quantise(x, step):
    return np.clip(np.round(x / step), -128, 127) * step


@declared("n c, c", empty=False)
def batch_scale(x, w):
    return (x - np.mean(x, axis=0)) / np.sqrt(np.var(x, axis=0) + 1e-3) * w


@declared("b n d, b n d, b n d", values=dict.fromkeys("qkv", Range(-4, 4)))
def causal_attend(q, k, v):
    n = q.shape[1]
    scores = np.einsum("bid,bjd->bij", q, k) * q.shape[-1] ** -0.5
    scores = np.where(np.tril(np.ones((n, n), dtype=bool)), scores, -np.inf)
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.matmul(weights / weights.sum(axis=-1, keepdims=True), v)


@declared("... n", sizes={"n": range(2, 4097)})
def top_two(x):
    return np.sort(x, axis=-1)[..., -2:].sum(-1)


@declared("... n, ... n", values={"keep": Mask()}, options={"rate": [0.1, 0.5]})
def dropped_relu(x, keep, rate):
    return np.where(keep, np.maximum(x, 0) / (1 - rate), 0.0)


@declared("m d, n d")
def squared_distances(a, b):
    return ((a[:, None, :] - b[None, :, :]) ** 2).sum(-1)


@declared("m i, o i, o")
def affine(x, w, b):
    return np.dot(x, w.T) + b


@declared("... n", options={"cap": [30.0, 2.0]})
def capped_shift(x, cap):
    return cap * np.tanh((x - np.roll(x, 1, axis=-1)) / cap)
