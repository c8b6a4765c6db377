"""Study files for tests, read and loaded as a run does it."""

from crashstats.bundle import BUNDLE
from crashstats.data.inputs import locate
from crashstats.data.search import Search
from crashstats.study.context import Context
from crashstats.study.loading import load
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
