"""What `new` and `predict` leave behind, when they succeed and when they fail."""

import shutil
import subprocess

import pytest
from projects import contents_of, crashes, crashstats, start

NEW = ["--outcome", "fled", "--data"]


def with_small_files(folder, most_bytes, *arguments):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({most_bytes},) * 2)"
    return start(folder, *arguments, before=limit).communicate()[1]


def staged(folder):
    for arguments in (["init"], ["add", "-A"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    return subprocess.check_output(["git", "ls-files"], cwd=folder, text=True).splitlines()


def test_a_new_project_that_cannot_be_written_whole_leaves_nothing(tmp_path):
    crashes(20_000).to_csv(tmp_path / "c.csv", index=False)
    said = with_small_files(tmp_path, 200_000, "new", "p", *NEW, "c.csv")
    assert "p/data/c.csv could not be written" in said
    assert [path.name for path in tmp_path.iterdir()] == ["c.csv"]


def test_a_failed_prediction_keeps_the_earlier_file(project):
    (project / "scored.csv").write_text("earlier")
    before = contents_of(project).keys()
    said = with_small_files(
        project, 4096, "predict", "small", "reports/crashes.csv", "-o", "scored.csv"
    )
    assert "scored.csv could not be written" in said
    assert (project / "scored.csv").read_text() == "earlier"
    assert contents_of(project).keys() == before


def test_predict_says_when_the_model_is_older_than_its_inputs(project):
    cases = shutil.copy(project / "reports/crashes.csv", project / "cases.csv")
    assert "older" not in crashstats(project, "predict", "small", cases).err
    crashes(300).to_csv(project / "reports/crashes.csv", index=False)
    assert "older than its inputs" in crashstats(project, "predict", "small", cases).err


@pytest.mark.parametrize(
    "place", ["c.csv", "p/c.csv", "p/data/c.csv", "p/tables/raw/c.csv", "p/a b/[c].txt"]
)
@pytest.mark.parametrize("rules", [None, "*.log\n"])
def test_git_never_stages_the_crash_records(tmp_path, place, rules):
    (project := tmp_path / "p/data").mkdir(parents=True)
    project = project.parent
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    crashes().to_csv(tmp_path / place, index=False)
    crashes().to_csv(project / "VEHICLES.CSV")
    crashes().to_csv(project / "more.txt")
    if rules:
        (project / ".gitignore").write_text(rules)
    assert crashstats(tmp_path, "new", "p", *NEW, place).code == 0
    (project / "tables/fled").mkdir(parents=True)
    (project / "tables/fled/outcome.csv").touch()
    files = staged(project)
    assert [f for f in files if f.lower().endswith((".csv", ".txt"))] == ["tables/fled/outcome.csv"]
    assert "reports/fled.yml" in files
    assert (project / ".gitignore").read_text().startswith(rules or "")


def test_new_warns_of_records_that_a_surrounding_repository_would_stage(tmp_path):
    crashes().to_csv(tmp_path / "c.csv", index=False)
    staged(tmp_path)
    assert (
        "git would commit the crash records in c.csv"
        in crashstats(tmp_path, "new", "p", *NEW, "c.csv").out
    )


def test_new_writes_through_no_link(tmp_path):
    crashes().to_csv(tmp_path / "c.csv", index=False)
    (tmp_path / "p").mkdir(), (tmp_path / "mine").mkdir()
    (tmp_path / "p/reports").symlink_to(tmp_path / "mine")
    assert "is a link" in crashstats(tmp_path, "new", "p", *NEW, "c.csv").err
    assert not list((tmp_path / "mine").iterdir())
