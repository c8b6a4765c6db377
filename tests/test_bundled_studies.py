"""Snapshots of the studies in reports/: their frames are in tables/, and their layouts here."""

import os
import re

import pytest

from crashstats.bundle import BUNDLE
from crashstats.present.writers import text
from crashstats.present.writers.widths import fit
from crashstats.project.folder import Project
from crashstats.project.report import assemble, exhibits_of, findings_of
from crashstats.project.study_file import open_study
from crashstats.testing import check_snapshots

PROJECT = Project(BUNDLE)
STORED = [name for name in PROJECT.studies() if PROJECT.tables(name).exists()]


@pytest.mark.parametrize("study", STORED)
def test_recomputed_frames_match_the_committed_tables(study, file_regression, monkeypatch):
    monkeypatch.setenv("CRASHSTATS_DATA", os.environ.get("CRASHSTATS_TEST_DATA", ""))
    check_snapshots(BUNDLE, study, PROJECT.tables(study), file_regression)


@pytest.mark.parametrize("study", STORED)
def test_laid_out_tables_match_their_snapshots_and_fit_the_page(study, file_regression):
    with exhibits_of(PROJECT, findings_of(PROJECT, open_study(PROJECT, study))) as found:
        laid_out = "\n\n".join([found.facts["headline"], *map(text.write, found.tables.values())])
    file_regression.check(laid_out + "\n", "utf-8", basename=study)
    assert [name for name, table in found.tables.items() if fit(table).size_pt < 7] == []


@pytest.mark.parametrize("study", STORED)
def test_documents_fill_from_stored_tables_and_refer_to_each_exhibit(study, tmp_path):
    document, _ = assemble(PROJECT, open_study(PROJECT, study), tmp_path, [], stored=True)
    prose = document.read_text()
    placed, cited = (set(re.findall(rf"{mark}((?:tbl|fig)-[\w-]*\w)", prose)) for mark in "#@")
    assert placed == cited
    assert not re.search(r"\bnan\b|[^.] None\b", re.sub(r"```.*?```", "", prose, flags=re.DOTALL))
