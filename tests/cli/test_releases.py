"""Bisecting releases and commits, and the environments that it leaves."""

import json
import os
import zipfile
from itertools import product

import pytest
from helpers import OFF_BY_ONE, ROOT

from fuzzspec.errors import UsageError
from fuzzspec.targets import environment_cache
from fuzzspec.targets.releases import uploaded
from fuzzspec.triage.bisection import bisect

CASE = {
    "inputs": [{"shape": [2], "dtype": "int32"}],
    "steps": [{"op": "sum", "args": ["a"], "keepdims": True}],
}
TARGET = """
import fuzzspec

class Toy(fuzzspec.Target):
    module = package = "toy"
    imports, probe = "import toy", "version = 1"
"""
SOUND = "import numpy as np\n__getattr__ = np.__getattribute__\n"


def test_any_one_change_is_found_in_either_direction_whatever_is_skipped():
    releases = list("abcdefg")
    for change, first, broken in product(range(1, 7), (True, False), range(128)):
        answers = {
            x: None if broken >> n & 1 else first == (n < change) for n, x in enumerate(releases)
        }
        before, after = ([x for x in releases if answers[x] is side] for side in (first, not first))
        if not (before and after):
            with pytest.raises(UsageError):
                bisect(releases, answers.get)
            continue
        passes, fails, skipped = bisect(releases, answers.get)
        assert (sorted([passes, fails]), answers[fails]) == ([before[-1], after[0]], True)
        assert {x for x in releases if before[-1] < x < after[0]} <= set(skipped)
        assert all(answers[x] is None for x in skipped)


def publish(folder, version, source, needs=""):
    with zipfile.ZipFile(folder / f"toy-{version}-py3-none-any.whl", "w") as wheel:
        info = f"toy-{version}.dist-info"
        wheel.writestr("toy.py", source)
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: toy\nVersion: {version}\n{needs}"
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{info}/RECORD", "")


def test_bisect_names_what_it_skips_and_its_environments_can_be_pruned(project):
    index = project.path / "index/toy"
    index.mkdir(parents=True)
    publish(index, "1.0", SOUND)
    publish(index, "1.2", "raise ImportError('broken')")
    publish(index, "1.3rc1", SOUND)
    publish(index, "1.10", SOUND + OFF_BY_ONE)
    links = "".join(f'<a href="{x.name}">{x.name}</a>' for x in index.iterdir())
    project.write("index/toy/index.html", links)
    project.write("toy_target.py", TARGET)
    project.write("case.json", json.dumps(CASE))
    project.env.update(UV_INDEX=index.parent.as_uri(), FUZZSPEC_CACHE=str(project.path / "cache"))
    command = "bisect case.json --target toy_target.py:Toy --from 1.10 --to"
    done = project.fuzzspec(f"{command} 1 --json")
    assert json.loads(done.stdout) == {"passes": "1.0", "fails": "1.10", "skipped": ["1.2"]}
    assert "1.2 skipped: ImportError: broken" in done.stderr
    assert "lists no toy 1.1." in project.fuzzspec(f"{command} 1.1").stderr

    oldest, *_ = sorted((project.path / "cache/environments").glob("*.lock"))
    os.utime(oldest, (0, 0))
    lines = project.fuzzspec("environments --prune 30").stdout.splitlines()
    assert [line.endswith("removed") for line in lines] == [True, False, False]
    assert len(list(oldest.parent.glob("*/ready"))) == 2


def test_an_environment_in_use_is_kept(tmp_path):
    folder = tmp_path / "toy-1.0-abc"
    folder.mkdir()
    (folder / environment_cache.READY).touch()
    environment_cache.mark_in_use(folder)
    assert (environment_cache.remove(folder), folder.exists()) == (False, True)


def test_the_index_tells_a_releases_day():
    assert str(uploaded("pytensor==2.19.0").date()) == "2024-03-09"


@pytest.mark.parametrize("find", ["bug", "fix"])
def test_the_recipe_for_git_bisect(project, find):
    old, new = (SOUND, SOUND + OFF_BY_ONE)[:: 1 if find == "bug" else -1]
    git = "git", "-c", "user.name=x", "-c", "user.email=x@example.org"
    project.call(*git, "init")
    for at, source in enumerate([old, "raise ImportError", old, new, new]):
        project.write("source.py", f"{source}\n# {at}")
        project.call(*git, "add", "source.py")
        project.call(*git, "commit", "-m", f"commit {at}")
    project.write("case.json", json.dumps(CASE))
    project.env["FIND"] = find
    project.call(*git, "bisect", "start", "HEAD", "HEAD~4")
    script = ROOT / "examples/git_bisect.sh"
    arguments = "cp source.py built.py", "case.json", "--target", "module:built"
    project.call(*git, "bisect", "run", "bash", script, *arguments)
    assert project.call(*git, "log", "-1", "--format=%s", "refs/bisect/bad").stdout == "commit 3\n"
