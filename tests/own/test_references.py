"""Users' NumPy code gives NumPy's values, true gradients, and bounds that mean something."""

import math

import numpy as np
import pytest
import scipy.special
from helpers import expected, passes
from msgspec.structs import replace

from fuzzspec.model.case import Case, Input
from fuzzspec.model.recipes import literals_of
from fuzzspec.ops import OWN_OPS
from fuzzspec.oracles.references.stand_ins import stand_in_for
from fuzzspec.own.building import declared_op
from fuzzspec.own.declaring import Declaration

X = np.random.default_rng(1).uniform(0.2, 1.9, (4, 4))
ERF = np.vectorize(math.erf)


def filled(x):
    out = np.zeros((2, 4))
    for i in np.arange(2):
        out[i][1:] += x[i + 1, :3] * x[0, 0]
    return out


def accumulated(x):
    total = np.zeros(3)
    np.add.at(total, [0, 2, 2, 1], x[0])
    total *= np.array([x[1, 1], 2, x[2, 2]])
    return total


def scattered(x):
    y = x.copy()
    np.fill_diagonal(y, x[0])
    np.copyto(y, x.T * 2, where=x > 1.5)
    np.subtract.at(y, (np.arange(4), [0, 1, 1, 2]), x[1])
    np.maximum.at(y, [3, 0, 3, 3], x * 1.1)
    np.multiply.at(y, ([1, 1], [2, 2]), x[2, :2])
    y.sort(0)
    return y


def branching(x):
    return x * 2 if (x > 0).all() else x


REFERENCES = [
    filled,
    accumulated,
    scattered,
    branching,
    lambda x: np.einsum("ij, kj -> ik", x, x) + np.tensordot(x, x, ([0], [1])),
    lambda x: np.linalg.matrix_power(x, 3) + np.linalg.multi_dot([x, x.T]) + np.kron(x[0], [1.0]),
    lambda x: np.linalg.norm(x, axis=1) * np.linalg.vector_norm(x, ord=3) + np.trace(x),
    lambda x: np.hstack(np.split(x, 2)) + np.vstack([x[0], x[1]]).repeat(2, axis=1),
    lambda x: np.column_stack([x[0], np.ones(4)]) + np.dstack([x, x]).sum(0),
    lambda x: np.pad(x, 1, "reflect")[1:, :-1] - np.pad(x, (1, 0), constant_values=2),
    lambda x: np.diff(x, prepend=0) + np.roll(x, 1) + np.fliplr(x) + np.triu(x, 1),
    lambda x: np.select([x > 1.5, x > 1], [x**2, np.sqrt(x)], x / 3),
    lambda x: np.sort(x, None)[-3:] + np.median(x) + np.quantile(x, 0.3, axis=0)[:3],
    lambda x: np.take_along_axis(x, x.argsort(), 1) + x.take([0, -1, 0, 7], mode="clip"),
    lambda x: np.maximum.accumulate(x, 1) + np.logaddexp.accumulate(x) + np.add.outer(x[0], x[1]),
    lambda x: np.average(x, 1, x[0]) + np.ptp(x, 0) + x.std(0, ddof=1) + np.nanvar(x, 1),
    lambda x: x.mean(1, where=x > 0.3) + x.max(1, initial=1) + np.multiply.reduce(x),
    lambda x: np.cov(x) + np.polyval([1, -2, 3], x) + np.cumprod(x, 1),
    lambda x: np.convolve(x[0], x[1, :2], "same") + np.correlate(x[2], x[3]),
    lambda x: np.cross(x[:, :3], x[::-1, 1:]) + np.vdot(x, x),
    lambda x: np.divide(1, x, out=np.zeros_like(x), where=x > 1) + np.clip(x, 0.5, 1),
    lambda x: np.cbrt(x) + np.sinc(x) + np.deg2rad(x) + np.logaddexp2(x, 1) + np.hypot(x, 2),
    lambda x: scipy.special.expit(x) * scipy.special.erfc(x) + scipy.special.logit(x / 2),
    lambda x: np.eye(4)[x.argmax(1)] * x + np.interp(np.linspace(0, 1, 4), [0, 1], [2, 5]),
    lambda x: np.bincount([0, 1, 1, 3], x[0]) + np.diag(x) + np.delete(x.ravel(), range(12)),
    lambda x: np.lib.stride_tricks.sliding_window_view(x, 2, 1).prod(-1),
    lambda x: np.round(x / 0.3) * x + x % 0.7 + np.logical_and(x > 1, np.tri(4)),
    lambda x: scipy.special.softmax(x, -1) + scipy.special.log_softmax(x) + scipy.special.ndtr(x),
    lambda x: scipy.special.logsumexp(x, axis=0) + ERF(x) + np.vectorize(math.erfc)(x),
    lambda x: np.apply_along_axis(np.cumsum, 0, x) + np.apply_along_axis(np.sum, 1, x),
    lambda x: (
        np.piecewise(x, [x < 1, x < 0.5], [np.square, 3, np.exp]) + np.ldexp(np.modf(x)[0], 2)
    ),
    lambda x: np.add.reduceat(x, [0, 2, 1], 1) + np.trapezoid(x, x[0])[:3] + np.ediff1d(x[0]),
    lambda x: np.gradient(x, 0.5, axis=1) + np.interp(x, [0.5, 1, 1.5], x[0, :3]) + np.corrcoef(x),
    lambda x: np.block([[x, x.T], [x * x, x]])[2:6, 1:6] + np.insert(x, -1, 2, axis=1),
    lambda x: np.meshgrid(x[0], x[1])[1] * np.digitize(x, [0.5, 1]) + np.extract(x < 2, x)[:4],
    lambda x: (
        np.einsum("...j,jk,kl,lm->...m", x, x, x, x) + np.matvec(x, x[0]) * np.vecmat(x[1], x)
    ),
    lambda x: np.nanmean(x, 1) + np.nansum(x, 0) + np.nanmin(x, 1) + np.mean([x[0], x[1]], axis=0),
    lambda x: np.cumulative_prod(x, axis=1, include_initial=True) + np.dsplit(x[None], 4)[1],
]


def case_for(function, x, **given):
    op = declared_op("f", Declaration(function, {"shapes": "4 4", **given}), ())
    OWN_OPS[op.name] = op
    operand = Input(x.shape, x.dtype.name, literals_of(x))
    return Case((operand,), (op.step(["a"], keywords=()),))


@pytest.mark.parametrize("function", REFERENCES)
def test_values_and_gradients_are_right_and_an_error_is_seen(function):
    expectation = expected(replace(case_for(function, X), phase="backward"))
    (output,), (gradient,), (cotangent,) = (
        expectation.outputs,
        expectation.gradients,
        expectation.cotangents,
    )
    assert passes(output, np.asarray(function(X.copy())))
    assert not passes(output, np.asarray(function(X.copy()) * (1 + 1e-10)))
    steps = np.eye(16).reshape(16, 4, 4) * 1e-6
    slopes = [np.sum((function(X + h) - function(X - h)) * cotangent) / 2e-6 for h in steps]
    np.testing.assert_allclose(gradient.value.ravel(), slopes, rtol=1e-5, atol=1e-5)
    assert gradient.errors().max() < 1e-8


def test_either_slope_passes_at_a_kink_and_only_there():
    x = np.where(np.eye(4), 0.0, X - 1)
    expectation = expected(replace(case_for(lambda x: x * (x > 0), x), phase="backward"))
    (gradient,), (cotangent,) = expectation.gradients, expectation.cotangents
    assert passes(gradient, cotangent * (x > 0))
    assert passes(gradient, cotangent * (x >= 0))
    assert not passes(gradient, cotangent * (x > -0.5))


def test_a_cast_to_float32_lets_the_kernel_compute_in_it():
    single = np.exp(X.astype(np.float32)).astype(float)
    assert not passes(expected(case_for(np.exp, X)).outputs[0], single)
    cast = case_for(lambda x: np.exp(x.astype(np.float32)), X)
    assert passes(expected(cast).outputs[0], single)


def test_a_half_is_judged_after_scaling_by_a_power_of_two():
    x = np.full((4, 4), 0.125)
    (output,) = expected(case_for(lambda x: np.round(x / 0.25), x)).outputs
    assert passes(output, 0 * x)
    assert not passes(output, 0 * x + 1)


def test_a_quotient_may_go_through_a_reciprocal_that_is_flushed():
    for divisor, flushed in ((1e38, True), (1e37, False)):
        x = np.full((4, 4), divisor, "float32")
        assert passes(expected(case_for(lambda x: 90 / x, x)).outputs[0], 0 * x) == flushed


def test_the_gradient_of_weights_may_come_from_the_rounded_result():
    x = np.zeros((4, 4), "float16")
    x[:3, :2] = (10, 0), (3, 2), (3, 0)
    given = {"dtypes": ["float16"], "kernels": {"torch": "flash:kernel"}}
    case = case_for(lambda x: scipy.special.softmax(x[0, :2]) @ x[1:3, :2], x, **given)
    expectation = expected(replace(case, phase="backward"))
    (gradient,), (cotangent,) = expectation.gradients, expectation.cotangents
    weights, values = scipy.special.softmax([10, 0]), x[1:3, :2].astype(float)
    flash = gradient.value.copy()
    flash[0, :2] = weights * ((values - (weights @ values).astype("float16")) @ cotangent)
    assert passes(gradient, flash.astype("float16"))
    assert not passes(gradient, (flash + 0.5).astype("float16"))


def by_a_reciprocal(x):
    weights = np.exp(x - x.max())
    return weights * (1 / weights.sum().reshape(1, 1))


@pytest.mark.parametrize("softmax", [scipy.special.softmax, by_a_reciprocal])
def test_the_slopes_of_a_softmax_may_come_from_results_that_underflow(softmax):
    x = np.full((4, 4), 16, "float16")
    x[0, 1] = 0.1
    given = {"dtypes": ["float16"], "kernels": {"torch": "softmax:kernel"}}
    case = case_for(lambda x: stand_in_for(softmax)(x) * 1000, x, **given)
    expectation = expected(replace(case, phase="backward"))
    (gradient,), (g,) = expectation.gradients, expectation.cotangents
    y = scipy.special.softmax(x.astype(float)).astype("float16").astype(float)
    slopes = 1000 * y * (g - np.sum(g * y))
    assert slopes[0, 1] == 0 and passes(gradient, slopes.astype("float16"))
    assert not passes(gradient, (slopes + 0.01).astype("float16"))


@pytest.mark.parametrize(
    "sigmoid",
    [
        lambda x: 1 / (1 + np.exp(-x)),
        lambda x: 1 / (1 + 1 / np.exp(x)),
        lambda x: 2 / (2 + 2 * np.exp2(-x / math.log(2))),
    ],
)
def test_the_slope_of_a_sigmoid_may_come_from_its_result(sigmoid):
    x = np.full((4, 4), 15, "float32")
    case = case_for(sigmoid, x, kernels={"torch": "sigmoid:kernel"})
    expectation = expected(replace(case, phase="backward"))
    (gradient,), (g,) = expectation.gradients, expectation.cotangents
    y = scipy.special.expit(x)
    assert passes(gradient, g * y * (1 - y))
    assert not passes(gradient, g * (y * (1 - y) + np.float32(1e-5)))


def test_rtol_adds_to_the_bound():
    (output,) = expected(case_for(np.exp, X, rtol=1e-3)).outputs
    assert passes(output, np.exp(X) * 1.0009)
    assert not passes(output, np.exp(X) * 1.0011)
