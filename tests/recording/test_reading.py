"""A recorded call means what the real one did."""

import sys

import numpy as np
import pytest
from helpers import expected, passes

from fuzzspec.model.arrays import laid_out
from fuzzspec.model.case import Layout
from fuzzspec.program.editing import with_sizes
from fuzzspec.program.semantics import NUMPY
from fuzzspec.recording.steps import program_of
from fuzzspec.recording.trace import layout_of, record
from fuzzspec.recording.windows import Window
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec

SHARED = """
a + b; 2 - a; a * 0.5; a // b; 7 // b; a % b; b ** 2; 2 ** b; -a; abs(a); a @ m; a < b; 2 >= a
i & 1; i << 1; 1 << i; i >> 1; ~i; i | i; a == b; a.T; a.mT; a.reshape(-1, 2); a.ravel()
a.flatten(); a[None].squeeze(); a.swapaxes(0, 1); a[1:, ::2]; a[..., 0]; a[i]; a[[0, 2]]; a[a > 0]
a.sum(); a.sum(0); a.mean(axis=(0, 1)); a.cumsum(1); a.argmax(1); a.clip(-1, 1); a.clip(max=0)
a.clip(min=0); a.diagonal(1); a.round(); a.max(); xp.where(a > 0, a, -np.inf)
xp.concatenate([a, b], 1); xp.stack((a, b), axis=-1); xp.einsum("ij, kj -> ik", a, b)
xp.tile(a, (2, 1)); xp.roll(a, 1, 0); xp.roll(a, 2); xp.kron(a, m); xp.tensordot(a, m, 1)
xp.tensordot(a, b, ([0], [0])); xp.tril(a, -1); xp.diff(a, 2); xp.fmod(a, b); xp.arctan2(a, b)
xp.log1p(b); xp.moveaxis(a, 0, 1); xp.broadcast_to(a, (2, 3, 4)); xp.linalg.norm(a)
xp.flip(a, (1,)); xp.linalg.norm(a, np.inf, 1); xp.nan_to_num(a, nan=1.0); xp.take(a, i)
xp.bincount(i, minlength=4); xp.unique(i); xp.trace(a); xp.add(a, b, out=c); c.__iadd__(a)
c.__imul__(2); set(c, (0, slice(1, None)), 5); set(c, i[:2], b[:2]); xp.var(a, correction=1)
xp.searchsorted(xp.abs(i[1:]) * 0, i, side="right"); xp.argsort(a); xp.cumprod(b, 0); xp.any(a > 0)
"""
OF_TORCH = """
a.view(4, 3); a.t(); a.transpose(0, -1); a.permute(1, 0); a.unsqueeze(1); a.expand(2, -1, -1)
a.repeat(2, 1); a.repeat_interleave(2, dim=1); a.double(); a.to(xp.int32); a.T.contiguous(); a.mm(m)
a.var(1); a.std(0, False, True); a.var(False); xp.var_mean(a, dim=0)[0]; xp.var_mean(a, dim=0)[1]
a.max(1).values; xp.max(a, b); a.amin(dim=0, keepdim=True); a.median(1).values; a.sort(0).values
a.clamp_min(0); a.clamp_max(0); a.div(b, rounding_mode="floor"); a.where(a > 0, b); a.flip(0, 1)
a.softmax(1); F.log_softmax(a, dim=0); a.logsumexp(1); F.pad(a, (1, 2), value=3.0)
F.pad(a, (1, 0), "replicate"); a.narrow(1, 1, 2); a.select(1, -1); a.gather(0, i[None])
a.norm(1, dim=0); xp.linalg.vector_norm(a); a.norm(); a.norm(2, (0, 1)); xp.cat([a, b]); a.acos()
a.ne(b); xp.special.expm1(a); c.mul_(b); c.zero_(); c.fill_(2); c.copy_(a)
c.index_put_((i,), b[:1], accumulate=True); xp.arange(2, 9); xp.arange(4.0); xp.eye(2, 3)
xp.linspace(0, 1, 5); xp.full((2,), 3.0); xp.sum(input=a, dim=1, dtype=xp.float64)
xp.linalg.vecdot(a, b); xp.rsub(a, 1)
"""
OF_NUMPY = """
a.astype(np.int32); a.astype("float64"); a.transpose(1, 0); xp.transpose(a); xp.expand_dims(a, 0)
a.repeat(2, 1); a.var(1, ddof=1); xp.pad(a, 1); xp.pad(a, (1, 0), "edge"); xp.rint(a); xp.amax(a, 0)
xp.median(a, 1); xp.take(a, 1, 1); xp.take(a, [0, 1], axis=1); a.copy()
xp.take_along_axis(a, i[None], 0); xp.convolve(a[0], b[0], "same"); xp.dot(a, m); xp.sort(a, 0)
xp.sum(a, dtype=float, keepdims=True); 2 / b
"""
START = """
import numpy as np
{imports}

def set(x, key, value):
    x[key] = value
    return x

grid = np.arange(12, dtype="float32").reshape(3, 4)
inputs = [grid * 7 % 11 / 8 - 0.6, grid + 0.5, grid * 0, grid.T.copy(), np.array([2, 0, 1, 1])]
inputs = [xp.asarray(x) for x in inputs]

def program(a, b, c, m, i):
"""
IMPORTS = {
    "torch": "import torch as xp, torch.nn.functional as F",
    "numpy": "xp = np",
}


def recorded(project, library, lines):
    source = START.format(imports=IMPORTS[library]) + "".join(f"    {x}\n" for x in lines)
    trace = record(project.write("it.py", source), sys.executable, project.path, 60)
    assert (trace.library, trace.ending) == (library, "")
    return program_of(trace)


@pytest.mark.parametrize(
    ("library", "own"), [("torch", OF_TORCH), ("numpy", OF_NUMPY)], ids=["torch", "numpy"]
)
def test_each_spelling_gives_the_value_that_it_really_gave(project, library, own):
    expressions = (SHARED + own[1:]).strip().replace("\n", "; ").split("; ")
    program = recorded(project, library, [f"xp.isinf({x})" for x in expressions])
    assert program.gaps == []
    semantics = target_for(parse_spec("torch")) if library == "torch" else NUMPY
    names = list(program.steps)
    checks = [at for at, name in enumerate(names) if program.steps[name].step.op == "isinf"]
    for expression, at in zip(expressions, checks, strict=True):
        ((value, real),) = program.steps[names[at]].operands.items()
        case = Window(program, names[at - 1], 1).case("forward", True, scaled=False)
        output = expected(case, semantics).outputs[value.endswith("_var")]
        assert passes(output, np.array(real.array)), expression


def test_a_call_with_no_op_is_named_and_what_only_asks_or_makes_is_not(project):
    lines = ["x = xp.relu(a) + xp.randn(4) + xp.ones_like(a)", "x.add(b, alpha=2)"]
    lines += ["print(x, x.shape, x.sum().item(), len(x), x.float().detach())", "x.uniform_()"]
    program = recorded(project, "torch", lines)
    gaps = ["relu has no op", "add has no op with alpha=", "uniform_ has no op"]
    assert [gap.partition(": ")[2] for gap in program.gaps] == gaps
    assert [x.step.op for x in program.steps.values()] == ["add", "add", "sum"]


def test_numpy_cannot_leave_the_recording_unseen(project):
    program = recorded(project, "numpy", ["np.asarray(a).sum()", "np.add.reduce(a)"])
    assert [gap.split()[2] for gap in program.gaps] == ["asarray", "add.reduce"]


def test_lengths_that_steps_derive_still_fit_when_others_change(project):
    lines = ["x = np.concatenate([a, a]).reshape(-1) + np.ones(24)", "y = b.reshape(3, 2, 2)[i]"]
    program = recorded(project, "numpy", [*lines, "np.broadcast_to(x, (5, 24)).sum() * y"])
    case = Window(program, list(program.steps)[-1], 16).case("forward", True, scaled=False)
    for at in range(len(case.sizes)):
        assert expected(with_sizes(case, {at: 1})).refusal is None
        assert expected(with_sizes(case, {at: 7})).refusal is None


def test_a_product_past_the_limit_is_scaled_down_or_marked_as_large(project):
    program = recorded(project, "numpy", ["x = np.tile(a[:1, :1], (600, 600))", "x @ x"])
    window = Window(program, list(program.steps)[-1], 1)
    cases = [window.case("forward", True, scaled=x) for x in (True, False)]
    assert [(x.sizes, x.large) for x in cases] == [((300,), False), ((600,), True)]


@pytest.mark.parametrize(
    "layout",
    [
        Layout((2, 0, 1)),
        *(Layout((1, 0, 2), ("dense", x, "dense")) for x in ("reversed", "offset")),
        Layout((2, 1, 0), ("dense", "zero", "dense")),
        Layout((), ("step", "dense", "step")),
    ],
)
def test_a_layout_is_read_from_its_strides(layout):
    view, buffer = laid_out(np.ones((2, 3, 4), "int8"), layout)
    assert layout_of(view.shape, view.strides, view.ctypes.data - buffer.ctypes.data) == layout
