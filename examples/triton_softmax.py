"""A Triton kernel: `fuzzspec run --ops examples/triton_softmax.py --max-time 10`."""

import numpy as np
import torch
import triton
import triton.language as tl

import fuzzspec


@triton.jit
def one_row(source, out, row_stride, column_stride, length, BLOCK: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    inside = columns < length
    x = tl.load(source + row * row_stride + columns * column_stride, inside, -float("inf"))
    x = x.to(tl.float32)
    weights = tl.exp(x - tl.max(x))
    tl.store(out + row * length + columns, weights / tl.sum(weights), inside)


def launch(x):
    rows, length = x.shape
    out = torch.empty(x.shape, dtype=x.dtype, device=x.device)
    one_row[(rows,)](x, out, *x.stride(), length, triton.next_power_of_2(length))
    return out


@fuzzspec.op(
    shapes="m n", dtypes=["float32", "float16"], gradients=False, kernels={"torch": launch}
)
def row_softmax(x):
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
