import os
from pathlib import Path

import pytest

from project import Project


@pytest.fixture(scope="session")
def published_data():
    """The folder of published files. Only outside CI may a test do without it."""
    folder = os.environ.get("NEIGHBORWOOD_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder).resolve()
    reason = "NEIGHBORWOOD_DATA does not name a folder with the published files"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture
def project(tmp_path):
    """An empty folder in which to run the real Snakefile."""
    return Project(tmp_path / "my forêt")
