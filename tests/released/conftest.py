import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stored(project):
    """A user's folder as the release left it."""
    shutil.copytree(Path(__file__).with_name("format1"), project.path, dirs_exist_ok=True)
    project.env["PYTHONPATH"] = str(project.path / "site")
    return project
