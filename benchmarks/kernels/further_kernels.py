"""`python score.py --ops further_references.py --kernels further_kernels`. Model-written."""

import math

import torch
import torch.nn.functional as F
from kernel_table import Table, in_float32, with_gradient


def _rotary(x, cos, sin, sign=-1):
    first, second = x.chunk(2, -1)
    return torch.addcmul(x * cos, torch.cat([sign * second, first], -1), sin)


def _conv(x, w, mode="constant"):
    if not x.numel():
        return x * w.sum(0)
    return F.conv1d(F.pad(x.mT, (2, 0), mode), w.T[:, None], groups=x.shape[2]).mT


def _attend(q, k, v, diagonal=0):
    seen = torch.ones(q.shape[1], q.shape[1], dtype=torch.bool).tril(diagonal)
    scores = (q / math.sqrt(q.shape[-1])) @ k.mT
    return scores.masked_fill(~seen, -math.inf).softmax(-1) @ v


def _batch_scale(x, w, correction=0):
    variance, mean = torch.var_mean(x, 0, correction=correction)
    return (x - mean) * (w * torch.rsqrt(variance + 1e-3))


def _cosine(a, b):
    return (F.normalize(a, dim=-1, eps=1e-8) * F.normalize(b, dim=-1, eps=1e-8)).sum(-1)


SOUND = {
    "bias_gelu": lambda x, bias: F.gelu(x + bias, approximate="tanh"),
    "soft_plus": lambda x, beta: F.softplus(x, beta, threshold=40),
    "cosine": _cosine,
    "suffix_sums": lambda x: x.flip(-1).cumsum(-1).flip(-1),
    "row_logsumexp": lambda x: x.logsumexp(-1),
    "bag": lambda table, ids, weights: (weights[:, None] @ table[ids])[:, 0],
    "causal_conv": _conv,
    "rotary": _rotary,
    "huber": lambda x, y, delta: F.huber_loss(x, y, "none", delta).mean(1),
    "divergence": lambda p, q: (torch.xlogy(p, p) - torch.xlogy(p, q)).sum(-1),
    "quantise": lambda x, step: (x * (1 / step)).clamp(-128, 127).round() * step,
    "batch_scale": _batch_scale,
    "causal_attend": _attend,
    "top_two": lambda x: x.topk(2).values.sum(-1),
    "dropped_relu": lambda x, keep, rate: x.relu().masked_fill(~keep, 0) * (1 / (1 - rate)),
    "squared_distances": lambda a, b: (a[:, None] - b).square().sum(-1),
    "affine": F.linear,
    "capped_shift": lambda x, cap: torch.tanh((x - x.roll(1, -1)) * (1 / cap)) * cap,
}
SOUND = {op: in_float32(kernel) for op, kernel in SOUND.items()}
table = Table(SOUND)
__getattr__ = table.lookup

for op, kernel in SOUND.items():
    kernel.__name__ = f"sound_{op}"
    table.variant(op)(kernel)


# Sound kernels with other formulas.


@table.variant("bias_gelu")
def gelu_by_a_sigmoid(x, bias):
    def kernel(x, bias):
        x = x + bias
        return x * torch.sigmoid(2 * math.sqrt(2 / math.pi) * x * (1 + 0.044715 * x * x))

    return in_float32(kernel)(x, bias)


@table.variant("divergence")
def logarithm_of_the_ratio(p, q):
    return in_float32(lambda p, q: (p * (p / q).log()).sum(-1))(p, q)


@table.variant("rotary")
def rotary_in_the_input_dtype(x, cos, sin):
    return _rotary(x, cos, sin)


@table.variant("causal_attend")
def torch_causal_attention(q, k, v):
    return F.scaled_dot_product_attention(q[None], k[None], v[None], is_causal=True)[0]


@table.variant("soft_plus")
def softplus_by_its_parts(x, beta):
    return in_float32(lambda x: -F.logsigmoid(-beta * x) / beta)(x)


# Faulty kernels.


@table.variant("bias_gelu", smallest=2)
def exact_gelu_for_the_approximate(x, bias):
    return in_float32(lambda x, bias: F.gelu(x + bias))(x, bias)


@table.variant("bias_gelu", smallest=2, phase="backward")
def slope_lacks_the_cubic_term(x, bias):
    def kernel(x, bias):
        x = x + bias
        return x / 2 * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x.detach() ** 3)))

    return in_float32(kernel)(x, bias)


@table.variant("soft_plus", smallest=1)
def exponential_overflows(x, beta):
    return in_float32(lambda x: torch.log1p(torch.exp(beta * x)) / beta)(x)


@table.variant("soft_plus", smallest=1)
def one_added_before_the_logarithm(x, beta):
    def kernel(x):
        return torch.where(
            x > 0, F.softplus(x, beta, 40), (1 + (-beta * x.abs()).exp()).log() / beta
        )

    return in_float32(kernel)(x)


# Not planted: torch clamps the lengths outside of autograd, so the slope is wrong below `eps`.
@table.variant("cosine", smallest=2, phase="backward")
def torch_cosine_similarity(a, b):
    return in_float32(lambda a, b: F.cosine_similarity(a, b, -1))(a, b)


@table.variant("cosine", smallest=2)
def zero_length_not_guarded(a, b):
    return in_float32(lambda a, b: (a * b).sum(-1) / (a.norm(dim=-1) * b.norm(dim=-1)))(a, b)


@table.variant("cosine", smallest=2)
def squares_in_half(a, b):
    lengths = [(x * x).sum(-1).sqrt().double().clamp_min(1e-8) for x in (a, b)]
    return ((a.double() * b.double()).sum(-1) / (lengths[0] * lengths[1])).to(a.dtype)


@table.variant("suffix_sums", smallest=129)
def carry_lost_between_blocks(x):
    return torch.cat([SOUND["suffix_sums"](part) for part in x.split(128, -1)], -1)


@table.variant("suffix_sums", smallest=2)
def prefix_taken_from_the_total(x):
    return in_float32(lambda x: x.sum(-1, keepdim=True) - x.cumsum(-1) + x)(x)


@table.variant("row_logsumexp", smallest=1)
def maximum_starts_from_zero(x):
    def kernel(x):
        top = x.amax(-1).clamp_min(0).detach()
        return top + (x - top[..., None]).exp().sum(-1).log()

    return in_float32(kernel)(x)


@table.variant("bag", smallest=5, phase="backward")
def repeated_rows_overwrite(table, ids, weights):
    class Gather(torch.autograd.Function):
        @staticmethod
        def forward(ctx, table):
            return table[ids]

        @staticmethod
        def backward(ctx, g):
            return g.new_zeros(table.shape).index_put_((ids,), g)

    return in_float32(lambda t, w: (Gather.apply(t) * w[..., None]).sum(1))(table, weights)


@table.variant("causal_conv", smallest=5)
def state_leaks_into_the_next_row(x, w):
    return SOUND["causal_conv"](x.flatten(0, 1)[None], w).reshape(x.shape)


@table.variant("rotary", smallest=6, phase="backward")
def backward_turns_the_same_way(x, cos, sin):
    def kernel(x, cos, sin):
        wrong = _rotary(x, cos.detach(), sin.detach(), 1)
        return _rotary(x.detach(), cos, sin) + (wrong - wrong.detach()).nan_to_num(0)

    return in_float32(kernel)(x, cos, sin)


@table.variant("rotary", smallest=6, kind="mutation")
def turns_in_place(x, cos, sin):
    out = SOUND["rotary"](x, cos, sin)
    if x.is_contiguous() and not out.requires_grad:
        x.copy_(out)
    return out


@table.variant("huber", smallest=2)
def delta_left_out_of_the_slope(x, y, delta):
    return in_float32(lambda x, y: F.smooth_l1_loss(x, y, reduction="none", beta=delta).mean(1))(
        x, y
    )


@table.variant("divergence", smallest=2)
def epsilon_in_the_logarithm(p, q):
    return in_float32(lambda p, q: (p * (p.log() - (q + 1e-8).log())).sum(-1))(p, q)


@table.variant("quantise", smallest=1)
def halves_round_up(x, step):
    return in_float32(lambda x: (x / step + 0.5).floor().clamp(-128, 127) * step)(x)


@table.variant("quantise", smallest=1)
def range_is_symmetric(x, step):
    return in_float32(lambda x: (x / step).round().clamp(-127, 127) * step)(x)


@table.variant("batch_scale", smallest=3)
def unbiased_variance(x, w):
    return in_float32(_batch_scale)(x, w, correction=int(len(x) > 1))


@table.variant("causal_attend", smallest=51)
def later_blocks_see_one_ahead(q, k, v):
    right, wrong = (in_float32(_attend)(q, k, v, diagonal=x) for x in (0, 1))
    return torch.cat([right[:, :15], wrong[:, 15:]], 1)


@table.variant("top_two", smallest=2)
def ties_counted_once(x):
    def kernel(x):
        top = x.amax(-1, keepdim=True)
        return top[..., 0] + x.masked_fill(x == top, -math.inf).amax(-1)

    return in_float32(kernel)(x)


@table.variant("dropped_relu", smallest=2, phase="backward")
def gradient_not_rescaled(x, keep, rate):
    return SOUND["dropped_relu"](with_gradient(x, lambda g: g * (1 - rate)), keep, rate=rate)


@table.variant("dropped_relu", smallest=2)
def nan_becomes_zero(x, keep, rate):
    return SOUND["dropped_relu"](torch.where(x > 0, x, 0), keep, rate=rate)


@table.variant("squared_distances", smallest=2)
def expanded_square(a, b):
    return in_float32(lambda a, b: (a * a).sum(1)[:, None] - 2 * a @ b.T + (b * b).sum(1))(a, b)


@table.variant("affine", smallest=3)
def operands_cut_to_ten_bits(x, w, b):
    def cut(x):
        if x.dtype != torch.float32:
            return x
        lost = x.detach() - (x.detach().view(torch.int32) & -(1 << 13)).view(torch.float32)
        return x - lost.nan_to_num(0)

    return SOUND["affine"](cut(x), cut(w), b)


@table.variant("affine", smallest=1)
def bias_lost_with_nothing_to_add(x, w, b):
    return SOUND["affine"](x, w, b if x.shape[1] else b * 0)


@table.variant("capped_shift", smallest=2)
def offset_into_storage_ignored(x, cap):
    misread = x.is_contiguous() and x.storage_offset()
    return SOUND["capped_shift"](x.as_strided(x.shape, x.stride(), 0) if misread else x, cap=cap)


@table.variant("capped_shift", smallest=1025)
def only_the_first_1024_columns(x, cap):
    out = SOUND["capped_shift"](x, cap=cap)
    return torch.cat([out[..., :1024], 0 * out[..., 1024:]], -1)
