import shutil

import pytest
from projects import crashstats, make_project


@pytest.fixture(scope="session")
def _computed(tmp_path_factory):
    folder = make_project(tmp_path_factory.mktemp("computed"))
    assert crashstats(folder, "run").code == 0
    return folder


@pytest.fixture
def project(_computed, tmp_path):
    """A copy of a project whose one study, `small`, has been computed."""
    return shutil.copytree(_computed, tmp_path / "project")


@pytest.fixture
def tables(project):
    return project / "tables/small"
