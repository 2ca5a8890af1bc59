"""The --out folder loses nothing of anyone's."""

from helpers import eventually


def test_it_keeps_what_fuzzspec_did_not_write(red_project):
    (finding,) = red_project.findings()
    mine = [
        red_project.write(f"reports/latest/{name}", "mine") for name in ("a.txt", "repros/b.py")
    ]
    red_project.kernels("")
    assert red_project.fuzz().returncode == 0
    assert not (red_project.path / "reports/latest" / finding["repro"]).exists()
    mine.append(red_project.write("theirs/junit.xml", "mine"))
    assert red_project.fuzz(more="--out theirs").returncode == 2
    assert [path.read_text() for path in mine] == ["mine"] * 3


def test_an_edited_repro_stays_and_the_new_one_goes_beside_it(red_project):
    (first,) = red_project.findings()
    edited = red_project.write(f"reports/latest/{first['repro']}", first["script"] + "# Mine.\n")
    for seed in (2, 3):
        done = red_project.fuzz(seed=seed)
        (finding,) = red_project.findings()
        assert edited.read_text().endswith("# Mine.\n")
        assert finding["repro"] != first["repro"]
        assert finding["repro"] in done.stdout
        assert red_project.repro_status(finding) == 1
        assert len(list(edited.parent.iterdir())) == 2


def test_a_second_run_in_the_same_folder_is_refused(project):
    project.kernels("")
    first = project.start("run --target module:kernels --op sum --max-time 500 --jobs 1")
    try:
        eventually((project.path / "reports/latest/report.json").exists)
        second = project.fuzz()
    finally:
        first.kill()
        first.wait()
    assert second.returncode == 2
    assert "another run is writing there" in second.stderr
    assert project.fuzz().returncode == 0


def test_a_run_that_cannot_start_leaves_the_last_one_whole(red_project):
    def files():
        paths = (red_project.path / "reports").rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}

    before = files()
    assert red_project.fuzzspec("run --target module:absent --jobs 1").returncode == 2
    assert files() == before
