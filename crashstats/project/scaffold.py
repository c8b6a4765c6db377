"""The files that every new project starts with."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from crashstats.bundle import BUNDLE
from crashstats.errors import StudyError
from crashstats.project.folder import CONFIG
from crashstats.studies.json_schema import json_schema

_IGNORED = "/.crashstats/\n/.quarto/\n/_output/\n/generated/\n/private/\n__pycache__/\n"
_SNAPSHOT_TEST = '''"""Each study is recomputed and its tables are compared with their snapshots.

Run `pytest`, with pytest-regressions installed. The first run writes the snapshots and fails, so
that you look at them. `pytest --force-regen` accepts a change.
"""

from pathlib import Path

import pytest

from crashstats.testing import check_snapshots

PROJECT = Path(__file__).parent.parent


@pytest.mark.parametrize("study", sorted(path.stem for path in PROJECT.glob("reports/[!_.]*.yml")))
def test_tables_match_their_snapshots(study, file_regression):
    check_snapshots(PROJECT, study, PROJECT / "tests/snapshots" / study, file_regression)
'''


def scaffold(folder: Path, own: Mapping[str, str | Path]) -> list[Path]:
    """Write a project, and return the files written. No file is ever overwritten.

    `own` maps places in the project, such as "reports/study.yml", to text or to a file to copy.
    If one of them exists, nothing is written. A shared file that exists is left as it is, so a
    study can be added to a project.
    """
    if taken := [place for place in own if (folder / place).exists()]:
        raise StudyError(f"{folder / taken[0]} exists already. Choose another folder, or move it.")
    look = [BUNDLE / CONFIG, BUNDLE / "reports/references.bib", *BUNDLE.glob("reports/theme/*")]
    shared: dict[str, str | Path] = {str(path.relative_to(BUNDLE)): path for path in look}
    shared |= {".gitignore": _IGNORED, "tests/test_tables.py": _SNAPSHOT_TEST}
    shared["reports/study.schema.json"] = json_schema()
    files = {folder / p: v for p, v in {**shared, **own}.items() if not (folder / p).exists()}
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, path)
        else:
            path.write_text(content, "utf-8")
    return list(files)
