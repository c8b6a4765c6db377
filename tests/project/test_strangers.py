"""A project that someone else wrote can neither harm nor identify the person who checks it."""

import json
import os
import shutil
import subprocess

import pytest
from projects import contents_of, crashes, crashstats, replace_in

from crashstats.results.manifest import text_sha256

CHECKING = [
    ["verify"],
    ["cite", "small"],
    ["export", "small", "--to", "tex"],
    ["predict", "small", "../cases.csv"],
]


@pytest.fixture
def mine(tmp_path):
    """A folder of the reviewer's own, beside the project."""
    crashes(3).to_csv(tmp_path / "cases.csv", index=False)
    (folder := tmp_path / "mine/small").mkdir(parents=True)
    for path in (folder / "thesis.txt", folder.parent / "notes.qmd"):
        path.write_text("CANARY")
    (folder.parent / "private.csv").write_text("fled,light,road\nCANARY,CANARY,CANARY\n")
    return folder.parent


def link(project, place, target):
    path = project / place
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def edit_study(project, old, new):
    """Change the study file, and keep its stored results acceptable."""
    study = project / "reports/small.yml"
    before = text_sha256(study.read_text())
    replace_in(study, old, new)
    replace_in(project / "tables/small/datapackage.json", before, text_sha256(study.read_text()))


@pytest.mark.parametrize(
    ("place", "target"),
    [
        *((p, "") for p in (".crashstats", ".crashstats/scratch", ".crashstats/replaced")),
        *((p, "") for p in ("tables", "_output", "_output/export", "private", "generated")),
        ("tables/small", "small"),
        (".crashstats/stamps/small.checksums.json", "notes.qmd"),
        (".crashstats/locks/small", "notes.qmd"),
        (".crashstats/locks/small", "new.txt"),
        ("_output/export/small/inputs.tex", "notes.qmd"),
        ("tables/small/spearman.csv", "private.csv"),
        ("matplotlibrc", "notes.qmd"),
        ("reports/small.yml", "notes.qmd"),
        ("reports/crashes.csv", "private.csv"),
    ],
)
def test_no_link_leads_a_command_out_of_the_project(project, mine, place, target):
    link(project, place, mine / target)
    before = contents_of(mine)
    for command in [*CHECKING, ["diff", ".", "."]]:
        ran = crashstats(project, *command)
        assert "CANARY" not in ran.out + ran.err
    crashstats(project, "prepare" if place == "generated" else "run")
    assert contents_of(mine) == before


@pytest.mark.parametrize("key", ["study", "result_id"])
def test_no_name_in_a_manifest_is_taken_as_a_path(project, tables, mine, key):
    (project / "reports/crashes.csv").unlink()
    package = json.loads((tables / "datapackage.json").read_text())
    package["crashstats"][key] = str(mine / "notes")
    (tables / "datapackage.json").write_text(json.dumps(package))
    before = contents_of(mine)
    for command in (["report", "--to", "html"], ["archive", "small"], *CHECKING):
        ran = crashstats(project, *command)
        assert ran.code == 2 and "damaged" in ran.out + ran.err
    assert contents_of(mine) == before


@pytest.mark.parametrize(
    "path", ["../../mine/private.csv", "{mine}/*.csv", "*/../../../mine/p*.csv", "**/p*.csv"]
)
def test_an_input_elsewhere_is_read_only_if_its_folder_is_named(project, mine, path):
    link(project, "reports/door", mine)
    edit_study(project, "crashes.csv", json.dumps(path.format(mine=mine)))
    for command in CHECKING:
        ran = crashstats(project, *command)
        assert "CANARY" not in ran.out + ran.err
    assert "name that file's folder with --data" in crashstats(project, "verify").out
    if path.startswith((".", "{")):
        assert "CANARY" in crashstats(project, "verify", "--data", mine).out


def test_a_shapefiles_parts_must_lie_in_the_project_too(project, mine):
    (project / "reports/c.shp").write_bytes(b"\x00\x00\x27\x0a")
    link(project, "reports/c.dbf", mine / "private.csv")
    edit_study(project, "crashes.csv", "c.shp")
    assert "lies outside the project" in crashstats(project, "verify").out


def test_no_server_is_contacted_unless_verify_is_told_to_download(
    project, mine, server, monkeypatch
):
    monkeypatch.setenv("CRASHSTATS_CACHE", str(mine.parent / "cache"))
    server.content = (project / "reports/crashes.csv").read_bytes()
    (project / "reports/crashes.csv").unlink()
    edit_study(project, "source: Made-up records", f'url: "{server.url}/c"')
    for command in CHECKING:
        crashstats(project, *command)
    assert "--download" in crashstats(project, "verify", "small").out
    assert server.asked == []
    assert crashstats(project, "verify", "--download").code == 0
    assert server.asked == ["/c"]


def test_the_data_folder_wins_and_the_file_that_was_read_is_named(project, tmp_path, monkeypatch):
    (official := tmp_path / "official").mkdir()
    ran = crashstats(project, "verify", "--data", official)
    assert ran.code == 0 and "reports/crashes.csv, as the data folder does not" in ran.out
    crashes(300).to_csv(official / "crashes.csv", index=False)
    ran = crashstats(project, "verify", "--data", official)
    assert ran.code == 1 and f"from {official / 'crashes.csv'}" in ran.out
    monkeypatch.setenv("CRASHSTATS_DATA", str(official))
    assert crashstats(project, "verify").code == 0
    assert str(official) in crashstats(project, "run", "--data", official).err


def test_citing_with_other_data_leaves_the_authors_tables(project, tables, tmp_path):
    before, cited = contents_of(tables), crashstats(project, "cite", "small").out
    crashes(300).to_csv(tmp_path / "crashes.csv", index=False)
    assert crashstats(project, "cite", "small", "--data", tmp_path).out == cited
    assert contents_of(tables) == before
    shutil.copy(tmp_path / "crashes.csv", project / "reports")
    assert "They were replaced" in crashstats(project, "cite", "small").err
    assert contents_of(project / ".crashstats/replaced/small/1") == before


def test_the_index_template_runs_no_code(project, mine):
    attack = f"{{{{ cycler.__init__.__globals__.os.mkdir('{mine}/ran') }}}}"
    (project / "reports/theme/index.html").write_text(attack)
    (project / "reports/small.qmd").write_text("# Results\n")
    assert "index.html could not be filled" in crashstats(project, "report", "--to", "html").err
    assert not (mine / "ran").exists()


def test_case_sheets_run_none_of_the_projects_filters(project, mine):
    (project / "reports/x.lua").write_text(f'io.open("{mine}/ran", "w"):close()')
    with (project / "_quarto.yml").open("a") as config:
        config.write(f"filters: [{project}/reports/x.lua]\n")
    assert crashstats(project, *CHECKING[-1], "--case-sheets", "s.html").code == 0
    assert "Case 3" in (project / "s.html").read_text()
    assert not (mine / "ran").exists()


def test_comparing_revisions_runs_none_of_the_repositorys_filters(project, mine):
    def git(*arguments):
        settings = ["-c", "user.name=x", "-c", "user.email=x@example.org"]
        subprocess.run(["git", *settings, *arguments], cwd=project, check=True, capture_output=True)

    (project / ".gitattributes").write_text("*.csv filter=x\n")
    git("init"), git("add", "-A"), git("commit", "-m", "Results")
    git("config", "filter.x.smudge", f"touch {mine}/ran; cat")
    assert crashstats(project, "diff", "HEAD", ".").code == 0
    assert not os.path.lexists(mine / "ran")
