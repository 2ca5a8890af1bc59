"""Whatever a kernel returns or does to its process, the driver lives and says what happened."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzspec.worker.replies import Garbled, Returned, decoded

SCRIBBLE = "[os.write(fd, {!r}) for fd in range(3, 64) if is_socket(fd)] and np.sum(a, **options)"
HELPERS = """
import pickle, stat, sys
def is_socket(fd):
    return os.path.exists(f"/proc/self/fd/{fd}") and stat.S_ISSOCK(os.fstat(fd).st_mode)
"""


def only_finding(project, expression):
    project.kernels(f"{HELPERS}\ndef sum(a, **options):\n    return {expression}")
    done = project.fuzz(more="--max-examples 2 --timeout 1000")
    assert done.returncode == 1, done.stderr
    (finding,) = project.findings()
    return finding


@pytest.mark.parametrize(
    ("expression", "kind", "words"),
    [
        ("None", "dtype", "the result is None, not an array of float32"),
        ("'text'", "dtype", "the result is a str"),
        ("np.array([a, None], object)", "dtype", "the result is an array of object"),
        ("np.broadcast_to(np.sum(a), (10**6, 10**6))", "shape", "shape (1000000, 1000000)"),
        ("1.5", "dtype", "has dtype float64, not float32"),
        ("sys.exit(0)", "crash", "exit status 0"),
        ("sys.exit()", "crash", "exit status 0"),
        ("os._exit(0)", "crash", "exit status 0"),
        ("os.abort() if os.fork() else time.sleep(5) or os._exit(0)", "crash", "SIGABRT"),
    ],
)
def test_a_finding_with_a_repro_that_fails_until_the_fix(project, expression, kind, words):
    finding = only_finding(project, expression)
    assert (finding["kind"], finding["needs_poison"], finding["explanation"]) == (kind, False, [])
    assert words in finding["message"]
    assert project.repro_status(finding) != 0
    project.kernels("")
    assert project.repro_status(finding) == 0


@pytest.mark.parametrize("data", [b"x", b"\xff" * 64, b"fzsp" + b"\xff" * 16])
def test_a_kernel_that_writes_to_the_workers_socket(project, data):
    finding = only_finding(project, SCRIBBLE.format(data))
    assert (finding["kind"], finding["needs_poison"]) == ("crash", False)
    assert "file descriptor" in finding["message"]


def test_a_fork_that_returns_twice_answers_once(project):
    project.kernels("""
        def sum(a, **options):
            if child := os.fork():
                os.waitpid(child, 0)
            return np.sum(a, **options)
    """)
    assert project.fuzz(more="--max-examples 40").returncode == 0
    assert project.report()["findings"] == []


@given(
    st.sampled_from(["<f4", "|b1", "|O", "|O8", "<U2", "|V4", "<f3", "f4,O", "", "<M8"]),
    st.lists(st.sampled_from([-1, 0, 1, 2, 2**40, 2**70]), max_size=3),
    st.binary(max_size=8),
)
def test_no_reply_gives_more_than_numbers_from_its_own_bytes(code, shape, data):
    text = json.dumps(["returned", [["float32", code, shape]], [], ""]).encode()
    try:
        reply = decoded(text, data)
    except Garbled:
        return
    assert isinstance(reply, Returned)
    array = reply.results[0].array
    assert array is None or (array.dtype.kind in "fb" and list(array.shape) == shape)


def test_a_sound_reply_is_read():
    text = json.dumps(["returned", [["float32", "<f4", [2]]], [], ""]).encode()
    assert decoded(text, np.float32([1, 2]).tobytes()).results[0].array.tolist() == [1, 2]
