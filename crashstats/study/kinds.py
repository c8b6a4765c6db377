"""The kinds of study, each found by name and imported only when needed."""

from importlib import import_module

from crashstats.results.frame import Frame
from crashstats.study.context import Context
from crashstats.study.schema import BaseStudy

KINDS = ("contributors", "spacing", "responsibility", "replication")


def schema_of(kind: str) -> type[BaseStudy]:
    module = import_module(f"crashstats.study.{kind}.schema")
    schema: type[BaseStudy] = getattr(module, f"{kind.title()}Study")
    return schema


def compute(study: BaseStudy, context: Context) -> dict[str, Frame]:
    module = import_module(f"crashstats.study.{study.kind}.compute")
    frames: dict[str, Frame] = module.compute(study, context)
    return frames
