"""A torch kernel with a hand-written backward pass: `pytest examples/test_rms_norm.py`."""

import numpy as np
import torch

import fuzzspec


class RMSNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        scale = torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-5)
        ctx.save_for_backward(x * scale, scale)
        return x * scale

    @staticmethod
    def backward(ctx, g):
        y, scale = ctx.saved_tensors
        return scale * (g - y * (g * y).mean(-1, keepdim=True))


def rms_norm(x):
    return x / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + 1e-5)


def test_rms_norm():
    fuzzspec.assert_matches_numpy(RMSNorm.apply, rms_norm, shapes="... n", target="torch")
