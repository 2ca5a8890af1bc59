"""Settings, cases and known findings as people save them, and as they break them."""

import errno
import json
import os

import pytest

from fuzzspec.errors import UsageError
from fuzzspec.store.cases import load_case, parse_case
from fuzzspec.store.files import write_text
from fuzzspec.store.known import accept, load_known
from fuzzspec.store.reports import load_report
from fuzzspec.store.settings import load_settings

INPUT = {"shape": [2, 2], "dtype": "float32", "values": [[1, 2], [3, float("nan")]]}
STEP = {"op": "sum", "args": ["a"], "axis": 0}


def typed(operand=(), step=(), **fields):
    return json.dumps({"inputs": [INPUT | dict(operand)], "steps": [STEP | dict(step)], **fields})


def as_windows_saves(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


def test_a_typed_case_in_any_letter_case_with_crlf_and_a_mark(tmp_path):
    loud = json.dumps(json.loads(typed()), indent=1).upper().replace("NAN", "NaN")
    (tmp_path / "casé.json").write_bytes(as_windows_saves(loud))
    case = load_case(tmp_path / "casé.json")
    assert case == parse_case(typed())
    assert case.inputs[0].values == (1, 2, 3, "nan")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "line 1"),
        ("[]", "JSON object"),
        (typed(format=2), "format 2"),
        (typed(step={"axs": 1}), "Did you mean 'axis'"),
        (typed(step={"op": "summ"}), "Did you mean 'sum'"),
        (typed(step={"ddof": 1}), "sum takes no ddof"),
        (typed({"values": [1]}), "1 values for 4 elements"),
        (typed({"dtype": "int8", "values": [1, 2, 3, 300]}), "no int8"),
        (typed({"dtype": "int8", "values": [1, 2, 3, 0.5]}), "cannot hold"),
        (typed({"shape": [10**9, 10**9]}), "past the limit"),
        (typed({"shape": [0, 10**12], "values": []}), "past the limit"),
        (typed({"shape": [-1]}), "no length"),
        (typed(steps=[STEP] * 17), "17 steps are past the limit of 16"),
        (typed({"layout": {"order": [0, 0]}}), "layout"),
        (typed(step={"op": "transpose", "axis": None, "axes": 10**9}), "axes is 1000000000, past"),
        (typed(step={"axis": 10**30}), "axis is 1000"),
        (typed(step={"axis": [0] * 1000}), "lists 1,000 axes"),
        (typed(step={"op": "var", "ddof": 10**30}), "ddof is 1000"),
        (typed(step={"op": "take", "indices": 10**30}), "indices is 1000"),
        (typed(step={"op": "add", "axis": None, "args": ["a", 10**400]}), "a number is 1000"),
        (typed({"shape": ["*".join(["n0"] * 300_000)]}, sizes=[9]), "300,000 factors"),
        (typed({"shape": ["9" * 300_000]}), r"9\.\.\. is no length"),
        (typed({"values": [[1, 2, 3], [4]]}), "ragged"),
        (typed({"values": [[1, 2], 3, 4]}), "ragged"),
        (typed({"shape": [2, 3], "values": [[1, 2], [3, 4], [5, 6]]}), r"nested as \[3, 2\]"),
        (" " * (17 << 20), "limit of 16 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_case_gets_its_name_and_the_cause(tmp_path, text, cause):
    (tmp_path / "case.json").write_text(text)
    with pytest.raises(UsageError, match=rf"case\.json: .*{cause}"):
        load_case(tmp_path / "case.json")


CODE = "a); open('x', 'w'); ("


@pytest.mark.parametrize(
    "text",
    [
        typed({"dtype": CODE}),
        typed({"shape": [CODE]}),
        typed({"values": [CODE] * 4}),
        typed({"values": {"name": CODE}}),
        typed({"values": {"name": "floats", "specials": [[0, CODE]]}}),
        typed({"overlaps": CODE}),
        *(typed(step={name: CODE}) for name in ("op", "axis", "dtype", "keepdims")),
        typed(step={"args": [CODE]}),
        typed(step={"op": "einsum", "axis": None, "subscripts": CODE}),
        typed(step={"op": "broadcast_to", "axis": None, "shape": [2, 2], "via": CODE}),
        typed(step={"op": "set_part", "args": ["a", 1], "part": CODE}),
        typed(earlier=[json.loads(typed({"dtype": CODE}))]),
    ],
)
def test_no_text_in_a_case_reaches_the_source(text):
    with pytest.raises(ValueError):
        parse_case(text)


def test_flags_win_over_the_file_and_its_paths_count_from_it(tmp_path):
    text = (
        '# Réglages\n[tool.fuzzspec]\nTargets = "Torch"\nmax_time = 5\nseed = 1\nknown = "é.toml"\n'
    )
    (tmp_path / "pyproject.toml").write_bytes(as_windows_saves(text))
    settings = load_settings(tmp_path / "deeper", seed=0, op=["SUM"])
    (job,) = settings.make_jobs()
    assert (job.spec.name, job.spec.text, job.ops, job.seed) == ("torch", "Torch", ("sum",), 0)
    assert (settings.budget().seconds, settings.known) == (5, str(tmp_path / "é.toml"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("max-tim = 5", "Did you mean 'max-time'"),
        ("jobs = 0", "jobs"),
        ('op = ["kronn"]', "Did you mean 'kron'"),
        ("jobs = ", "line 2"),
    ],
)
def test_broken_settings(tmp_path, line, cause):
    (tmp_path / "pyproject.toml").write_text(f"[tool.fuzzspec]\n{line}\n")
    with pytest.raises(UsageError, match=rf"pyproject\.toml: .*{cause}"):
        load_settings(tmp_path)


def test_accept_keeps_comments_and_line_ends(red_project):
    path = red_project.path / "known.toml"
    (finding,) = load_report(red_project.path / "reports/latest").findings
    accept(path, [finding], "first")
    (clean,) = load_known(path)
    edited = path.read_text().replace('"first"', '"first"  # Voilà').replace('["sum"', '["SUM"')
    path.write_bytes(as_windows_saves(edited.replace("reason =", "Reason =")))
    assert load_known(path) == [clean]

    accept(path, [finding], 'said "no"\\')
    finding.id = "another"
    accept(path, [finding], "déjà vu")
    assert [known.reason for known in load_known(path)] == ['said "no"\\', "déjà vu"]
    saved = path.read_bytes().decode()
    assert "# Voilà" in saved
    assert saved.count("\n") == saved.count("\r\n")


def test_a_broken_known_file_is_named_and_left_alone(red_project):
    path = red_project.write("fuzzspec-known.toml", "[[finding]\n")
    for command in ("run", f"accept {red_project.findings()[0]['id']} --reason x"):
        done = red_project.fuzzspec(command)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert "fuzzspec-known.toml" in done.stderr
    assert path.read_text() == "[[finding]\n"


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_text(tmp_path / "kept", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UsageError, match="No space left"):
        write_text(tmp_path / "kept", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept", "old")]


def test_an_index_may_be_typed_as_in_python():
    step = {"op": "getitem", "args": ["a"], "index": "1:, ..., None"}
    case = parse_case(json.dumps({"inputs": [{"shape": [3], "dtype": "int8"}], "steps": [step]}))
    assert case.steps[0].index == "1:,...,none"
