"""Reports, known findings and a corpus in format 1, through the command line alone."""

import json
import tomllib

import pytest

RUN = (
    "run --target module:faulty_kernels --op sum --op argmax --op kron --op dot --op inner --op std"
    " --dtype float32 --jobs 1"
)


def entries(project, name):
    return tomllib.loads((project.path / name).read_text())["finding"]


def test_known_findings_of_every_sort_still_cover_their_faults(stored):
    before = (stored.path / "known.toml").read_bytes()
    done = stored.fuzzspec(f"{RUN} --known known.toml --corpus corpus --max-examples 300 --seed 3")
    assert done.returncode == 0, done.stdout + done.stderr
    known = {(found["id"], found["reason"]) for found in stored.findings("known")}
    assert known == {(entry["id"], "Tracked upstream") for entry in entries(stored, "known.toml")}
    assert len(known) == 6
    assert (stored.path / "known.toml").read_bytes() == before


def test_an_entry_for_one_release_keeps_its_id(stored):
    done = stored.fuzzspec(
        "run --target mxnet@1.9.1 --op cumsum --dtype float32 --jobs 1 --max-examples 100 --seed 1"
        " --known known_mxnet.toml"
    )
    # Other draws may reach other real bugs, in the steps that feed cumsum.
    assert "cumsum" not in [found["op"] for found in stored.findings()], done.stdout
    ids = {found["id"] for found in stored.findings("known")}
    assert ids == {"mxnet-cumsum-6a6a0e", "mxnet-cumsum-8bf283", "mxnet-sum-45f65b"}


def test_the_corpus_shows_every_steady_fault_again(stored):
    files = {path: path.read_text() for path in stored.path.glob("corpus/*/*.json")}
    assert stored.fuzzspec(f"{RUN} --corpus corpus --max-examples 1 --seed 1").returncode == 1
    found = {(f["op"], f["kind"], tuple(f["steps"])) for f in stored.findings()}
    steady = [f for f in stored.findings(out="red") if f["repeats"] == 1]
    assert found >= {(f["op"], f["kind"], tuple(f["steps"])) for f in steady}
    assert len(steady) == 5
    assert all(path.exists() for path in files)


def test_a_report_gives_its_repros(stored):
    for finding in stored.findings(out="red"):
        assert stored.fuzzspec(f"repro {finding['id']} --out red").stdout == finding["script"]
        assert stored.fuzzspec(f"replay {finding['id']} --out red").returncode == 1


@pytest.mark.parametrize("out", ["red", "green"])
def test_a_report_can_be_accepted_and_written_for_a_tracker(stored, out):
    findings = stored.report(out)["findings"]
    ids = [finding["id"] for finding in findings]
    assert stored.fuzzspec(f"accept --out {out} --known new.toml --reason x", *ids).returncode == 0

    def essence(name):
        return {
            e["id"]: (e["kind"], e["conditions"], e.get("repeats"), len(json.loads(e["case"])))
            for e in entries(stored, name)
        }

    assert essence("new.toml").keys() == essence("known.toml").keys()
    assert out == "green" or essence("new.toml") == essence("known.toml")
    page = stored.fuzzspec(f"repro {ids[0]} --out {out} --format markdown").stdout
    assert findings[0]["script"].strip() in page


def test_a_run_replaces_the_old_reports_and_keeps_every_field(stored):
    old = stored.report("red")
    assert stored.fuzzspec(f"{RUN} --out red --max-examples 300 --max-findings 1").returncode == 1
    new = stored.report("red")
    assert old.keys() <= new.keys()
    for part in ("targets", "coverage", "findings"):
        assert old[part][0].keys() <= new[part][0].keys()
    assert len(list(stored.path.glob("red/repros/*.py"))) == len(new["findings"])
