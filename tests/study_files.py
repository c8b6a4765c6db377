"""Study files for tests, read, loaded and computed as a run does it."""

import json

from crashstats.bundle import BUNDLE
from crashstats.core.sample import make_sample
from crashstats.data.inputs import locate
from crashstats.data.search import Search
from crashstats.project.folder import Project
from crashstats.project.scaffold import scaffold
from crashstats.study.context import Context
from crashstats.study.dataset import load
from crashstats.study.runner import Runner
from crashstats.study.study_file import parse_study, study_text


def bundled(name):
    return study_at(BUNDLE / "reports" / f"{name}.yml")


def study_at(path):
    return parse_study(study_text(path), path.name)


def context_of(study, folder):
    files = {n: locate(n, spec, Search(folder), download=False) for n, spec in study.inputs.items()}
    return Context("study", files)


def loaded(study, folder):
    return load(study, context_of(study, folder))


def sample_of(dataset):
    return make_sample(
        dataset.data,
        dataset.outcome,
        list(dataset.variables),
        event=dataset.event,
        design=dataset.design,
    )


def compute(study, context):
    """Return every frame that a run would store, by name."""
    runner = Runner(study, context)
    runner.check(runner.calls)
    outputs = [runner.output(name).frames for name in runner.calls]
    return runner.data_frames() | {name: f for frames in outputs for name, f in frames.items()}


def project_with(folder, data, study, files=None):
    """Return a new project with the study "s", whose one input is `data`."""
    own = {
        "reports/s.yml": json.dumps({"inputs": {"crashes": {"path": "crashes.csv"}}} | study),
        "reports/crashes.csv": data.to_csv(index=False),
    }
    scaffold(folder / "project", own | (files or {}))
    return Project(folder / "project")
