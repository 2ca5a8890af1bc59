from contextlib import closing

import pytest
from helpers import OFF_BY_ONE, Project
from hypothesis import settings

from fuzzspec.execution.pools import quiet_numpy
from fuzzspec.execution.started import StartedTargets
from fuzzspec.targets.spec import parse_spec

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _quiet_numpy():
    with quiet_numpy():
        yield


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def red_project(project):
    """A project after a run that found one fault."""
    project.kernels(OFF_BY_ONE)
    assert project.fuzz().returncode == 1
    return project


@pytest.fixture(scope="session")
def start():
    """Starts a real target, once for all tests."""
    with closing(StartedTargets()) as targets:
        yield lambda name: targets.get(parse_spec(name))
