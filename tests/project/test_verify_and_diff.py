import shutil
import subprocess
import sys

import pytest
from projects import contents_of, crashstats, forge, replace_in

from crashstats.results.store import read_frames


def test_untouched_results_verify_and_nothing_is_written(project):
    shutil.rmtree(project / ".crashstats")
    before, ran = contents_of(project), crashstats(project, "verify")
    assert (ran.code, ran.out.splitlines()[0]) == (0, "small: agrees")
    assert contents_of(project) == before


def test_one_altered_count_fails_even_with_a_matching_manifest(project, tables):
    n = read_frames(tables)["descriptives"]["n"][1]
    forge(tables, "descriptives", "n", lambda value: value + 1)
    ran = crashstats(project, "verify")
    assert ran.code == 1
    cell = "descriptives.csv, row [variable=light, level=Night], column n"
    assert f"{cell}: stored {n + 1}, recomputed {n}" in ran.out
    assert f"row [Light: Night], column [n]: {n + 1} → {n}" in ran.out


@pytest.mark.parametrize(
    ("factor", "code", "said"),
    [
        (1.01, 1, 'Printed table "odds_ratios"'),
        (1.00001, 1, "No digit printed"),
        (1 + 1e-8, 0, "Rounding noise, within tolerance: 1 cell"),
    ],
)
def test_a_moved_estimate_is_told_from_rounding_noise(project, tables, factor, code, said):
    forge(tables, "odds_ratios", "estimate", lambda value: value * factor)
    ran = crashstats(project, "verify")
    assert (ran.code, said in ran.out) == (code, True), ran.out


def test_missing_inputs_are_never_a_pass(project):
    (project / "reports/crashes.csv").unlink()
    ran = crashstats(project, "verify")
    assert (ran.code, "could not check" in ran.out) == (2, True)


def test_a_deleted_table_fails(project, tables):
    (tables / "spearman.csv").unlink()
    assert crashstats(project, "verify").code == 1


def test_verify_says_what_differs_in_the_environment_and_the_inputs(project, tables):
    replace_in(tables / "datapackage.json", '"numpy": "', '"numpy": "0.')
    with (project / "reports/crashes.csv").open("a") as file:
        file.write("\n")
    ran = crashstats(project, "verify")
    assert "Environment: numpy 0." in ran.out
    assert "The input crashes (crashes.csv) differs" in ran.out


def test_diff_flags_a_change_of_sign_and_of_significance_between_revisions(project, tables):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=project, check=True, capture_output=True)

    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    assert crashstats(project, "diff", "HEAD", ".").code == 0
    forge(tables, "odds_ratios", "estimate", lambda value: 1 / value)
    forge(tables, "odds_ratios", "p_value", lambda _: 0.5)
    git("commit", "-am", "Second")
    ran = crashstats(project, "diff", "HEAD~1", "HEAD")
    lines = [line for line in ran.out.splitlines() if "**" in line]
    assert ran.code == 1
    assert [line.split("** ")[1] for line in lines] == ["sign changes", "significance changes"]
    assert all("level=Night" in line for line in lines)


def test_diff_compares_two_bare_folders_of_tables(project, tables, tmp_path):
    old = shutil.copytree(tables, tmp_path / "old")
    forge(tables, "exclusions", "n", lambda _: 5, row=0)
    assert "column n: old 600, new 5" in crashstats(tmp_path, "diff", old, tables).out


def test_a_new_projects_snapshot_test_records_then_passes_then_catches_a_change(project):
    def pytest_says():
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        return subprocess.run(command, cwd=project, capture_output=True, text=True).stdout

    assert "1 failed" in pytest_says()
    assert "1 passed" in pytest_says()
    replace_in(project / "reports/small.yml", "event: 1", "event: 0")
    assert "descriptives.csv, row [variable=light, level=Day], column events" in pytest_says()
