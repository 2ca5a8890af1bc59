"""A mistake in a declaration names its cause, and is never a finding."""

import re

import numpy as np
import pytest

from fuzzspec import Index, Range
from fuzzspec.errors import UsageError
from fuzzspec.own.building import declared_op
from fuzzspec.own.declaring import Declaration


def scale(x, w):
    return x * w


def through_a_reshape(x, w):
    x.reshape(-1)[0] = 100
    return x


@pytest.mark.parametrize(
    ("function", "given", "message"),
    [
        (scale, {"shapes": "... n; n"}, "'n;' is no name"),
        (scale, {"shapes": "... n ..., n"}, "... twice"),
        (scale, {"shapes": "n"}, "1 pattern and options has no name"),
        (scale, {"options": {"eps": [1]}}, "unexpected keyword argument 'eps'"),
        (scale, {"dtypes": ["flaot32"]}, "Did you mean 'float32'?"),
        (scale, {"values": {"v": Range(0, 1)}}, "Unknown operand in values 'v'"),
        (scale, {"values": {"w": Range(2, 1)}}, "the lower one first"),
        (scale, {"values": {"w": Index("k")}}, "Unknown axis in the Index of w"),
        (scale, {"sizes": {"n": range(10**12)}}, "more than 262,144 values"),
        (scale, {"layouts": ["contigous"]}, "Did you mean 'contiguous'?"),
        (scale, {"kernels": {"pytorch": "a:b"}}, "Did you mean 'torch'?"),
        (scale, {"kernels": {"torch": "a.b"}}, '"MODULE:FUNCTION"'),
        (scale, {"shapes": "2, 3"}, "(`return x * w`), raises for every shape"),
        (lambda x, w: np.linalg.inv(np.diag(w)), {}, "calls np.linalg.inv, for which there is no"),
        (lambda x, w: x * float(w.sum()), {}, "turns floats into a plain array or a Python number"),
        (lambda x, w: None, {}, "and not arrays of real numbers"),
        (through_a_reshape, {}, "write through a view"),
    ],
)
def test_a_declaration(function, given, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        declared_op("scale", Declaration(function, {"shapes": "... n, n", **given}), ())


@pytest.mark.parametrize(
    ("kernel", "body", "message"),
    [
        ("absent:f", "x", "cannot be imported on module:numpy: ModuleNotFoundError"),
        ("numpy:nothing", "x", "cannot import name 'nothing'"),
        ("os.path:samefile", "x", "cannot be called with 1 tensor(s) by position"),
        ("numpy:exp", "np.fft.fft(x).real", "at line 6 of"),
        ("numpy:exp", "x +", "ops.py, line 6: invalid syntax"),
    ],
)
def test_a_file_gives_status_2(project, kernel, body, message):
    declaration = f'@fuzzspec.op(shapes="n", kernels={{"numpy": "{kernel}"}})'
    text = f"import numpy as np\nimport fuzzspec\n\n{declaration}\ndef f(x):\n    return {body}\n"
    project.write("ops.py", text)
    done = project.fuzzspec("run --ops ops.py --target module:numpy --jobs 1")
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr
