"""`fuzzspec run --ops jax_nn.py --target jax`."""

import layers
import numpy as np

import fuzzspec

FLOATS = ["float32", "float64", "float16", "bfloat16"]


def op(shapes, **more):
    def declare(reference):
        kernels = {"jax": f"jax.nn:{reference.__name__}"}
        return fuzzspec.op(shapes=shapes, dtypes=FLOATS, kernels=kernels, **more)(reference)

    return declare


@op("...", options={"approximate": [False, True]})
def gelu(x, approximate):
    return layers.tanh_gelu(x) if approximate else layers.gelu(x)


@op("...")
def log_sigmoid(x):
    return -np.logaddexp(0, -x)


@op("...", options={"alpha": [1.0, 0.5]})
def elu(x, alpha):
    return np.where(x > 0, x, alpha * np.expm1(x))


@op("... n", sizes={"n": range(2, 4097, 2)})
def glu(x):
    value, gate = np.split(x, 2, axis=-1)
    return value / (1 + np.exp(-gate))


@op("... n")
def standardize(x):
    return layers.standardised(x)


@op(
    "b m h d, b n h d, b n h d",
    options={"is_causal": [False, True]},
    empty=False,
    values=dict.fromkeys("qkv", fuzzspec.Range(-6, 6)),
)
def dot_product_attention(q, k, v, is_causal):
    q, k, v = (x.astype(np.float32).swapaxes(1, 2) for x in (q, k, v))  # Its softmax is in float32.
    return layers.attention(q, k, v, is_causal).swapaxes(1, 2)
