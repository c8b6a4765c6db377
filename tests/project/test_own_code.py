"""A project's own function is an analysis: stored, cited, and run only when that is asked for."""

import html
import re
import zipfile

import pytest
from projects import crashes, crashstats, forge, make_project, replace_in

from crashstats.results.store import read_frames

STUDY = """\
title: A study with code of its own
simulated: The rows are simulated.
inputs:
  crashes: {path: crashes.csv, source: Made-up records}
outcome: {column: fled, event: 1, label: Hit-and-run}
variables:
  light: {label: Light, levels: {Day: [day], Night: [night]}}
  road: {label: Road}
analyses:
  main: {use: logit, formula: light * road}
  rates: {use: "analyses/mine.py:rates", by: light}
"""
CODE = '''\
from pathlib import Path

from helpers import PER

Path({mark!r}).touch()


def rates(data, outcome, by):
    """Return the rate of the outcome in each group."""
    events = data[outcome].astype(int).groupby(data[by])
    return (PER * events.mean()).rename("rate")
'''


@pytest.fixture
def mark(tmp_path):
    """The file that the project's code makes whenever it is run."""
    return tmp_path / "ran"


@pytest.fixture
def own(tmp_path, mark):
    root = make_project(tmp_path / "project", STUDY)
    (root / "analyses").mkdir()
    (root / "analyses/mine.py").write_text(CODE.format(mark=str(mark)))
    (root / "analyses/helpers.py").write_text("PER = 100\n")
    ran = crashstats(root, "run")
    assert ran.code == 0, ran.err
    mark.unlink()
    return root


def rates(root):
    return read_frames(root / "tables/small")["rates"]


def test_its_frame_is_stored_and_is_part_of_the_result_id(own):
    expected = 100 * crashes().groupby("light").fled.mean()
    assert rates(own).rate.tolist() == pytest.approx(expected.tolist())
    before = crashstats(own, "cite", "small").out
    replace_in(own / "analyses/helpers.py", "100", "1000")
    assert crashstats(own, "run").code == 0
    assert rates(own).rate.tolist() == pytest.approx((10 * expected).tolist())
    assert crashstats(own, "cite", "small").out != before


def test_verify_leaves_it_unchecked_unless_it_may_run_code(own, mark):
    ran = crashstats(own, "verify")
    assert (ran.code, 'Unchecked: "rates"' in ran.out, mark.exists()) == (2, True, False)
    assert (crashstats(own, "verify", "--run-code").code, mark.exists()) == (0, True)


@pytest.mark.parametrize(
    ("frame", "column", "options"), [("rates", "rate", ["--run-code"]), ("main", "estimate", [])]
)
def test_verify_catches_a_forged_number(own, frame, column, options):
    forge(own / "tables/small", frame, column, lambda value: value + 1, row=0)
    assert crashstats(own, "verify", *options).code == 1


@pytest.mark.parametrize("command", [["cite", "small"], ["export", "small", "--to", "tex"]])
@pytest.mark.parametrize("edited", [False, True])
def test_reading_results_never_runs_it(own, mark, command, edited):
    if edited:
        replace_in(own / "analyses/helpers.py", "100", "1000")
    ran = crashstats(own, *command)
    assert (ran.code == 0, mark.exists()) == (not edited, False), ran.err


def test_a_fault_in_it_is_put_down_to_its_line_and_loses_nothing(own):
    before = rates(own)
    replace_in(own / "analyses/mine.py", "data[by]", "data['lihgt']")
    ran = crashstats(own, "run")
    assert "analyses/mine.py, line 10: KeyError" in ran.err
    assert rates(own).equals(before)


def test_a_mistyped_key_of_it_is_named(own):
    replace_in(own / "reports/small.yml", "by: light", "bye: light")
    assert 'Did you mean "by"' in crashstats(own, "run").err


def test_an_archive_holds_the_code(own):
    ran = crashstats(own, "archive", "small")
    assert ran.code == 0, ran.err
    with zipfile.ZipFile(next(own.rglob("*.zip"))) as archive:
        names = archive.namelist()
    assert all(any(n.endswith(f"analyses/{f}.py") for n in names) for f in ("mine", "helpers"))


def test_a_report_shows_every_analysis_by_its_labels(own):
    ran = crashstats(own, "report", "small", "--to", "html")
    assert ran.code == 0, ran.err
    page = re.sub(
        r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", (own / "_output/small.html").read_text()
    )
    text = " ".join(html.unescape(page).split())
    assert "Odds ratios for Hit-and-run" in text
    assert "Light × Road" in text
    assert "The rate of the outcome in each group" in text
