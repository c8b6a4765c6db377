"""The kinds of study, each found by name and imported only when needed."""

from importlib import import_module

from crashstats.results.frame import Frame
from crashstats.studies.context import Context
from crashstats.studies.schema import Study

KINDS = ("contributors", "spacing", "responsibility")


def schema_of(kind: str) -> type[Study]:
    module = import_module(f"crashstats.studies.{kind}.schema")
    schema: type[Study] = getattr(module, f"{kind.title()}Study")
    return schema


def compute(study: Study, context: Context) -> dict[str, Frame]:
    module = import_module(f"crashstats.studies.{study.kind}.compute")
    frames: dict[str, Frame] = module.compute(study, context)
    return frames
