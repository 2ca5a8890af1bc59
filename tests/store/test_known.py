"""Accepting findings, and known-findings files that cannot do what their owner expects."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ROOT
from msgspec.structs import replace

from fuzzspec.errors import UsageError
from fuzzspec.store.known import accept, load_known
from fuzzspec.store.reports import load_report

RELEASED = ROOT / "tests/released/format1"


def test_accepts_at_once_lose_no_entry(tmp_path):
    finding = load_report(RELEASED / "red").findings[0]
    names = [f"finding-{number}" for number in range(8)]
    with ThreadPoolExecutor(len(names)) as threads:
        list(
            threads.map(lambda n: accept(tmp_path / "k.toml", [replace(finding, id=n)], "x"), names)
        )
    assert sorted(known.id for known in load_known(tmp_path / "k.toml")) == names
    assert [path.name for path in tmp_path.iterdir()] == ["k.toml"]


def test_accept_all_takes_the_new_findings_only(red_project):
    assert red_project.fuzzspec("accept --all --reason first").returncode == 0
    assert red_project.fuzz().returncode == 0
    done = red_project.fuzzspec("accept --all --reason second")
    assert (done.returncode, "no new finding" in done.stdout) == (0, True)
    assert [k.reason for k in load_known(red_project.path / "fuzzspec-known.toml")] == ["first"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (r"(?s)\[\[finding\]\](.*?)\[\[.*", r"[finding]\1", "start each entry with [[finding]]"),
        (r"kind = .*", "", "it has no kind"),
        (r'kind = "value"', 'kind = "valeu"', "Did you mean 'value'?"),
        (r'phase = "forward", ', "", "one of its conditions has no phase"),
        (r"(?s)conditions = \[.*?\n\]", 'conditions = "sum"', "as a list of tables"),
    ],
)
def test_a_broken_entry_gets_plain_words(tmp_path, old, new, words):
    (tmp_path / "k.toml").write_text(re.sub(old, new, (RELEASED / "known.toml").read_text()))
    with pytest.raises(UsageError, match=re.escape(words)):
        load_known(tmp_path / "k.toml")


def test_a_named_file_that_is_not_there_gets_a_warning(project):
    project.kernels("")
    assert project.fuzz(more="--max-examples 5").stderr == ""
    done = project.fuzz(more="--max-examples 5 --known knwon.toml")
    assert (done.returncode, "warning: There is no knwon.toml" in done.stderr) == (0, True)
    assert "There is no knwon.toml" in project.report()["notes"][0]


@pytest.mark.parametrize("target", ["troch", "torch:compil"])
def test_an_entry_for_an_unknown_target_gets_a_warning(project, target):
    project.kernels("")
    text = (RELEASED / "known.toml").read_text().replace("module:faulty_kernels", target, 1)
    project.write("fuzzspec-known.toml", text)
    done = project.fuzz(more="--max-examples 5")
    assert (done.returncode, done.stderr.count("warning")) == (0, 1)
    assert f"Unknown target '{target}'. Did you mean" in done.stderr
