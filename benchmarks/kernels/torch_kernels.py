"""Kernels for references.py: sound ones, sound ones that round differently, and faulty ones."""

import math
import os
import signal

import torch
import torch.nn.functional as F
from kernel_table import Table, in_float32, with_gradient

SOUND = {
    "row_softmax": lambda x: torch.softmax(x, -1),
    "rms_scale": lambda x, w, eps: x * torch.rsqrt((x * x).mean(-1, keepdim=True) + eps) * w,
    "normalise": lambda x, w, b: F.layer_norm(x, w.shape, w, b),
    "swiglu": lambda gate, x: F.silu(gate) * x,
    "attend": lambda q, k, v: torch.softmax(q @ k.mT / math.sqrt(q.shape[-1]), -1) @ v,
    "label_loss": lambda logits, labels: F.cross_entropy(logits, labels.long(), reduction="none"),
    "masked_sum": lambda x, keep: torch.where(keep, x, 0).sum(-1),
    "split_matmul": lambda a, b: a @ b,
}
SOUND = {op: in_float32(kernel) for op, kernel in SOUND.items()}
table = Table(SOUND)
__getattr__ = table.lookup


def _blockwise_attention(q, k, v, rescales):
    top = q.new_full((*q.shape[:-1], 1), -math.inf)
    total, out = torch.zeros_like(top), torch.zeros_like(q)
    for keys, values in zip(k.split(64, 1), v.split(64, 1), strict=True):
        scores = q @ keys.mT / math.sqrt(q.shape[-1])
        higher = torch.maximum(top, scores.amax(-1, keepdim=True)).detach()
        weights, scale = torch.exp(scores - higher), torch.exp(top - higher)
        total = total * scale + weights.sum(-1, keepdim=True)
        out, top = (out * scale if rescales else out) + weights @ values, higher
    return out / total


# Sound kernels. None of these may raise an alarm.


@table.variant("row_softmax")
def softmax_in_base_two(x):
    def kernel(x):
        weights = torch.exp2((x - x.amax(-1, keepdim=True).detach()) * math.log2(math.e))
        return weights * (1 / weights.sum(-1, keepdim=True))

    return in_float32(kernel)(x)


@table.variant("rms_scale")
def torch_rms_norm(x, w, eps):
    return F.rms_norm(x, w.shape, w, eps)


@table.variant("normalise")
def layer_norm_in_float32(x, w, b):
    return SOUND["normalise"](x, w, b)


@table.variant("swiglu")
def swiglu_in_the_input_dtype(gate, x):
    return F.silu(gate) * x


@table.variant("attend")
def torch_fused_attention(q, k, v):
    return F.scaled_dot_product_attention(q[None], k[None], v[None])[0]


@table.variant("attend")
def attention_in_blocks(q, k, v):
    return in_float32(_blockwise_attention)(q, k, v, rescales=True)


@table.variant("label_loss")
def torch_cross_entropy(logits, labels):
    return F.cross_entropy(logits, labels.long(), reduction="none")


@table.variant("split_matmul")
def partial_sums_in_float32(a, b):
    def kernel(a, b):
        return sum(x @ y for x, y in zip(a.split(64, 1), b.split(64), strict=True))

    return in_float32(kernel)(a, b)


# Faulty kernels.


@table.variant("row_softmax", smallest=1)
def maximum_not_subtracted(x):
    return in_float32(lambda x: x.exp() / x.exp().sum(-1, keepdim=True))(x)


@table.variant("row_softmax", smallest=9)
def padding_not_masked(x):
    n = x.shape[-1]
    return SOUND["row_softmax"](F.pad(x, (0, -n % 8 * (n > 8))))[..., :n]


@table.variant("row_softmax", smallest=4)
def rows_assumed_dense(x):
    misread = x.ndim == 2 and x.T.is_contiguous()
    return SOUND["row_softmax"](x.T.reshape(x.shape) if misread else x)


@table.variant("row_softmax", smallest=4, phase="backward")
def cotangent_assumed_dense(x):
    def misread(g):
        return g.T.reshape(g.shape) if g.ndim == 2 and g.T.is_contiguous() else g

    return with_gradient(SOUND["row_softmax"](x), misread)


@table.variant("rms_scale", smallest=2)
def eps_outside_the_root(x, w, eps):
    root_mean_square = in_float32(lambda x: (x * x).mean(-1, keepdim=True).sqrt())
    return in_float32(lambda x, w: x / (root_mean_square(x) + eps) * w)(x, w)


@table.variant("rms_scale", smallest=34, phase="backward")
def weight_gradient_stops_at_32_rows(x, w, eps):
    rows = x.reshape(math.prod(x.shape[:-1]), x.shape[-1])
    parts = [
        SOUND["rms_scale"](*pair, eps=eps) for pair in ((rows[:32], w), (rows[32:], w.detach()))
    ]
    return torch.cat(parts).reshape(x.shape)


@table.variant("normalise", smallest=6)
def variance_in_one_pass(x, w, b):
    def kernel(x, w, b):
        mean = x.mean(-1, keepdim=True)
        variance = ((x * x).mean(-1, keepdim=True) - mean * mean).clamp_min(0)
        return (x - mean) * torch.rsqrt(variance + 1e-5) * w + b

    return in_float32(kernel)(x, w, b)


@table.variant("normalise", smallest=3, phase="backward")
def gradient_ignores_the_mean(x, w, b):
    def kernel(x, w, b):
        centred = x - x.mean(-1, keepdim=True).detach()
        return centred * torch.rsqrt((centred * centred).mean(-1, keepdim=True) + 1e-5) * w + b

    return in_float32(kernel)(x, w, b)


@table.variant("normalise", smallest=20, phase="backward")
def torch_layer_norm(x, w, b):
    """Not planted: on a CPU, torch 2.13.0 adds up the gradients of w and b in the half type."""
    return F.layer_norm(x, w.shape, w, b)


@table.variant("swiglu", smallest=2, phase="backward", kind="mutation")
def backward_reuses_its_input(gate, x):
    def scribble(gradient):
        if x.is_contiguous():
            x.data.copy_(gradient)

    return SOUND["swiglu"](with_gradient(gate, scribble), x)


@table.variant("attend", smallest=131)
def earlier_blocks_not_rescaled(q, k, v):
    return in_float32(_blockwise_attention)(q, k, v, rescales=False)


@table.variant("label_loss", smallest=258)
def label_held_in_a_byte(logits, labels):
    return SOUND["label_loss"](logits, labels.long() % 256)


@table.variant("masked_sum", smallest=2)
def masked_by_multiplying(x, keep):
    return in_float32(lambda x, keep: (x * keep).sum(-1))(x, keep)


@table.variant("split_matmul", smallest=130)
def partial_sums_in_half(a, b):
    blocks = zip(a.split(64, 1), b.split(64), strict=True)
    return sum(SOUND["split_matmul"](x, y) for x, y in blocks)


@table.variant("split_matmul", smallest=1, kind="crash")
def dies_on_an_empty_grid(a, b):
    if not len(a) and b.numel():
        os.kill(os.getpid(), signal.SIGSEGV)
    return SOUND["split_matmul"](a, b)
