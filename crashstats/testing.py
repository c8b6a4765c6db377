"""Snapshot tests of a study's tables, for pytest-regressions."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from crashstats.errors import MissingInputError
from crashstats.parallel import workers
from crashstats.present.differences import cell_lines
from crashstats.project.folder import Project
from crashstats.project.study_file import locate_inputs, open_study
from crashstats.project.verify import recomputed
from crashstats.results import spreadsheet
from crashstats.results.changes import changes
from crashstats.results.manifest import Resource, read_manifest


def check_snapshots(root: Path, study: str, snapshots: Path, file_regression: Any) -> None:
    """Recompute a study, and compare each table with its CSV in the folder `snapshots`.

    The tolerances are those of `crashstats verify`. Inputs are also looked for under
    CRASHSTATS_DATA, and the test is skipped if one is not at hand.
    """
    data = os.environ.get("CRASHSTATS_DATA")
    project, failures = Project(root, Path(data).resolve() if data else None), []
    try:
        file = open_study(project, study)
        context = locate_inputs(project, file, download=False)
        with workers(), recomputed(file, context, runs_code=True) as (folder, _):
            resources = read_manifest(folder).resources
            texts = [(folder / resource.file).read_text("utf-8") for resource in resources]
    except MissingInputError as error:
        pytest.skip(str(error))
    snapshots.mkdir(parents=True, exist_ok=True)
    for resource, text in zip(resources, texts, strict=True):
        snapshot = snapshots / resource.file
        try:
            check = partial(_assert_agree, resource)
            file_regression.check(text, "utf-8", ".csv", "\n", check_fn=check, fullpath=snapshot)
        except (AssertionError, pytest.fail.Exception) as failure:  # go on, to see every table
            failures.append(str(failure))
    gone = {path.name for path in snapshots.glob("*.csv")} - {r.file for r in resources}
    failures += [f"{name} is no longer a result. Delete its snapshot." for name in sorted(gone)]
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)


def _assert_agree(resource: Resource, obtained: Path, expected: Path) -> None:
    try:
        old, new = (
            {resource.name: spreadsheet.from_csv(path.read_text("utf-8"), resource.types)}
            for path in (expected, obtained)
        )
    except (KeyError, ValueError, TypeError) as error:
        raise AssertionError(f"{resource.file} has other columns than its snapshot.") from error
    if found := [change for change in changes(old, new) if not change.noise]:
        raise AssertionError("\n".join(cell_lines(found, ("snapshot", "now"), every=False)))
