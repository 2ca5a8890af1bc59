"""`fuzzspec shrink FILE.py`."""

import json

import numpy as np
import pytest

SHRUNK = "reports/latest/shrunk"
WRONG_AT_ONE_VALUE = """
def square(a):
    return np.where(a == 12345, 0, a * a).astype(a.dtype)
"""


def shrink(project, body, inputs, name="it.py"):
    project.write(
        name, f"import os\nimport numpy as np\n\ndef program(a):\n    {body}\n\ninputs = {inputs}"
    )
    return project.fuzzspec(f"shrink {name} --target module:kernels")


def shrunk(project):
    (finding,) = project.findings(out=SHRUNK)
    return finding["steps"], [x["shape"] for x in finding["inputs"]]


@pytest.mark.slow
def test_one_real_value_is_followed_through_a_long_program(project):
    project.kernels(WRONG_AT_ONE_VALUE)
    values = np.ones((300, 200), "float32")
    values[211, 57] = 12345 - 20
    np.save(project.path / "A.npy", values)
    body = f"return np.i0(np.tanh(np.square((a{' + 1' * 20}).T.reshape(-1, 50))))"
    done = shrink(project, body, '["A.npy"]')
    assert (done.returncode, shrunk(project)) == (1, (["square"], [[]]))
    assert "line 5: i0 has no op" in done.stderr
    (finding,) = project.findings(out=SHRUNK)
    assert project.fuzzspec(f"replay {finding['id']}").returncode == 1
    assert "torch.square" in project.fuzzspec(f"repro {finding['id']} --target torch").stdout

    np.save(project.path / "A.npy", values + 20)
    case = {"inputs": [{"values": "A.npy"}], "steps": [{"op": "square", "args": ["a"]}]}
    project.write("case.json", json.dumps(case))
    assert project.fuzzspec("shrink case.json --target module:kernels").returncode == 1
    assert shrunk(project) == (["square"], [[]])


@pytest.mark.slow
def test_a_size_past_the_limit_is_tried_as_it_was_if_the_failure_needs_it(project):
    project.kernels("def negative(a):\n    return a if a.size > 1 << 22 else -a")
    done = shrink(project, "return -a", "[np.ones(2**22 + 1, 'int8')]")
    assert (done.returncode, shrunk(project)) == (1, (["negative"], [[2**22 + 1]])), done.stderr
    (finding,) = project.findings(out=SHRUNK)
    assert project.fuzzspec(f"replay {finding['id']}").returncode == 1


@pytest.mark.parametrize(
    ("body", "inputs", "status", "words"),
    [
        ("return a @ a", "[np.ones((3, 3))]", 0, "passes on module:kernels"),
        ("return np.linalg.det(a + a)", "[np.eye(2)]", 2, "line 5: det has no op"),
        ("return a + a[:2]", "[np.ones(3)]", 2, "line 5 raises ValueError"),
        ("a + a; os.abort()", "[np.ones(3)]", 2, "it crashed"),
        ("return a", "3", 2, "`inputs`, a list"),
        ("return a", "['absent.npy']", 2, "absent.npy"),
    ],
)
def test_only_a_program_that_was_all_compared_passes(project, body, inputs, status, words):
    project.kernels("")
    done = shrink(project, body, inputs)
    assert (done.returncode, words in done.stdout + done.stderr) == (status, True), done.stderr
