import os
import shutil

import pytest
from projects import contents_of, crashes, crashstats, forge, make_project, replace_in

from crashstats.project import stamps
from crashstats.results.manifest import FORMAT, read_manifest
from crashstats.results.store import read_frames


def test_a_second_run_computes_nothing(project):
    assert crashstats(project, "run").out == "small: up to date\n"


def test_a_fresh_clone_recomputes_and_leaves_agreeing_tables_untouched(project, tables):
    shutil.rmtree(project / ".crashstats")
    forge(tables, "spearman", "estimate", lambda value: value * (1 + 1e-8))
    before = contents_of(tables)
    assert "stored tables agree" in crashstats(project, "run").out
    assert contents_of(tables) == before


def test_a_result_beyond_tolerance_is_rewritten(project, tables):
    before = contents_of(tables)
    forge(tables, "spearman", "estimate", lambda value: value * 1.001)
    forged = contents_of(tables)
    assert "DID NOT AGREE" in crashstats(project, "run").out
    assert contents_of(tables) == before
    assert contents_of(project / ".crashstats/replaced/small/1") == forged


def test_an_edited_table_is_recomputed(project, tables):
    before = contents_of(tables)
    replace_in(tables / "exclusions.csv", "600", "601")
    crashstats(project, "run")
    assert contents_of(tables) == before


def test_a_changed_study_file_is_recomputed(project, tables):
    replace_in(project / "reports/small.yml", "label: Road", "label: Highway")
    crashstats(project, "run")
    assert "Highway" in set(read_frames(tables)["variables"]["label"])


def test_a_changed_input_is_seen_even_with_its_old_size_and_time(project, tables):
    path = project / "reports/crashes.csv"
    events, stat = read_frames(tables)["outcome"]["n"][1], path.stat()
    path.write_text(path.read_text().replace("\n0,", "\n1,", 1))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    crashstats(project, "run")
    assert read_frames(tables)["outcome"]["n"][1] == events + 1


def test_other_code_or_libraries_make_a_study_out_of_date(project, monkeypatch):
    monkeypatch.setattr(stamps, "_installation", lambda: "another")
    assert "recomputed" in crashstats(project, "run").out


def test_the_result_id_is_the_same_in_any_folder_and_on_any_number_of_cores(tables, tmp_path):
    other = make_project(tmp_path / "other")
    crashstats(other, "run", "--jobs", "1")
    assert contents_of(other / "tables/small") == contents_of(tables)
    third = make_project(tmp_path / "third", data=crashes(601))
    crashstats(third, "run")
    assert read_manifest(third / "tables/small").result_id != read_manifest(tables).result_id


def test_without_inputs_stored_results_stand_unless_the_run_was_asked_for_by_name(project):
    (project / "reports/crashes.csv").unlink()
    assert "stored results" in crashstats(project, "run").out
    named = crashstats(project, "run", "small")
    assert (named.code, "crashes.csv" in named.err) == (2, True)


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("reports/small.yml", "event: 1", "event: 0", "small.yml has changed"),
        ("tables/small/exclusions.csv", "600", "601", "exclusions.csv was edited"),
    ],
)
def test_stored_results_that_no_longer_match_are_refused(project, file, old, new, said):
    (project / "reports/crashes.csv").unlink()
    replace_in(project / file, old, new)
    ran = crashstats(project, "report")
    assert (ran.code, said in ran.err) == (2, True)
    assert not (project / "_output/small.html").exists()


@pytest.mark.parametrize("command", ["run", "report", "verify"])
def test_tables_in_a_newer_format_are_refused_and_kept(project, tables, command):
    replace_in(tables / "datapackage.json", f'"format": {FORMAT}', '"format": 99')
    before, ran = contents_of(tables), crashstats(project, command)
    assert (ran.code, "is in format 99" in ran.err + ran.out) == (2, True)
    assert contents_of(tables) == before


def test_a_study_whose_data_must_be_downloaded_is_not_run_unless_named(project):
    study = (project / "reports/small.yml").read_text()
    remote = f"path: far.csv, url: 'http://127.0.0.1:9/far.csv', sha256: '{'a' * 64}'"
    (project / "reports/far.yml").write_text(study.replace("path: crashes.csv", remote))
    ran = crashstats(project, "run")
    assert (ran.code, ran.out.startswith("far: not run")) == (0, True)
