"""An array library with ways of its own: `fuzzspec run --target examples/library_target.py:Torch`.

It is torch, through the array API, with gradients from `torch.func`.
"""

from fuzzspec import ArrayAPITarget, Limit


class Torch(ArrayAPITarget):
    namespace = "torch"
    dtypes = ("float32", "float64", "int32", "int64", "uint8", "bool")

    imports = """
import torch

def with_gradients(function, inputs, cotangents):
    outputs, pull_back = torch.func.vjp(function, *inputs)
    return outputs, pull_back(cotangents)
"""
    gradients = "with_gradients({function}, {inputs}, {cotangents})"

    limits = (
        Limit(
            "torch's slices take no negative step",
            ops=["getitem"],
            message="step must be greater than zero",
        ),
    )

    def sum_dtype(self, step, dtype):
        return "int64"  # The standard has uint64 for unsigned integers.
