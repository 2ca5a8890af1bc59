"""torch with one fault in a backward pass, chosen by PLANTED.

Python imports this file at start-up when its folder is on PYTHONPATH.
"""

import os


def cotangent_taken_for_ones(good, x, **options):
    out = good(x, **options)
    if out.requires_grad and options.get("keepdim") and x.ndim == 3:
        out.register_hook(lambda gradient: gradient * 0 + 1)
    return out


def second_use_forgotten(good, a, b, **options):
    return good(a, b.detach() if a is b else b, **options)


def first_tie_takes_all(good, x, **options):
    out = good(x, **options)
    if x.requires_grad and options.get("dim") is None and x.numel() > 4:
        return x.flatten()[x.argmax()].reshape(out.shape)
    return out


def existing_gradient_overwritten(good, a, b, **options):
    if b.is_leaf and b.grad is not None and b.ndim > a.ndim:
        b.grad.zero_()
    return good(a, b, **options)


# Each fault's op, torch's name for it, and the elements of the smallest case known to show it.
FAULTS = {
    cotangent_taken_for_ones: ("sum", "sum", 1),
    second_use_forgotten: ("matmul", "matmul", 1),
    first_tie_takes_all: ("max", "amax", 5),
    existing_gradient_overwritten: ("kron", "kron", 2),
}

for fault, (_, name, _) in FAULTS.items():
    if os.environ.get("PLANTED") == fault.__name__:
        from functools import partial

        import torch

        setattr(torch, name, partial(fault, getattr(torch, name)))
