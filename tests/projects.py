"""A small made-up project, and ways to run the command line in one."""

import io
import json
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pandas as pd

from crashstats.cli import main
from crashstats.project.scaffold import scaffold
from crashstats.results.manifest import file_sha256
from crashstats.results.store import read_frames, result_id

STUDY = """\
kind: contributors
title: A made-up study
simulated: The rows are simulated.
authors: [Road Safety Unit]
inputs:
  crashes: {path: crashes.csv, source: Made-up records}
outcome: {column: fled, event: 1, label: Hit-and-run}
models: [gbdt, logit]
boosting: {trees: 15}
variables:
  light: {label: Light, levels: {Day: [day], Night: [night]}}
  road: {label: Road}
"""


def crashes(n=600, roads=3):
    rng = np.random.default_rng(5)
    night = rng.random(n) < 0.4
    return pd.DataFrame(
        {
            "fled": (rng.random(n) < np.where(night, 0.4, 0.15)).astype(int),
            "light": np.where(night, "night", "day"),
            "road": [f"Road {number}" for number in rng.permutation(n) % roads + 1],
        }
    )


def make_project(folder, study=STUDY, data=None):
    rows = (crashes() if data is None else data).to_csv(index=False)
    scaffold(folder, {"reports/small.yml": study, "reports/crashes.csv": rows})
    return folder


@dataclass
class Ran:
    code: int
    out: str
    err: str


def crashstats(folder, *arguments):
    """Run a command in this process. Any error that is not handled fails the test."""
    out, err = io.StringIO(), io.StringIO()
    with (
        chdir(folder),
        patch.object(sys, "argv", ["crashstats", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            return Ran(stop.code or 0, out.getvalue(), err.getvalue())


def start(folder, *arguments, before=""):
    """Start a command in a process of its own, after the Python statements `before`."""
    script = f"{before}\nfrom crashstats.cli import main\nmain()"
    return subprocess.Popen(
        [sys.executable, "-c", script, *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def contents_of(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def replace_in(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def forge(tables, name, column, change, row=1):
    """Change one cell, and make the manifest's checksum and result id match."""
    path, manifest = tables / f"{name}.csv", tables / "datapackage.json"
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    frame.loc[row, column] = str(change(json.loads(frame.loc[row, column])))
    old_sum, old_id = file_sha256(path), result_id(read_frames(tables))
    frame.to_csv(path, index=False)
    replace_in(manifest, old_sum, file_sha256(path))
    replace_in(manifest, old_id, result_id(read_frames(tables)))
