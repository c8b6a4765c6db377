import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# Taken out of the environment, so that a test sees real data only where it asks for it.
_DATA = os.environ.pop("CRASHSTATS_DATA", None)
if _DATA:
    os.environ["CRASHSTATS_TEST_DATA"] = str(Path(_DATA).resolve())


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data files that docs/data-sources.md lists."""
    folder = os.environ.get("CRASHSTATS_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data files: set CRASHSTATS_DATA to their folder")
    return Path(folder)
