"""Independent fits, run through joblib so that the caller chooses cores or a cluster."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed

from crashstats import progress

T = TypeVar("T")


def run_all(jobs: Sequence[Callable[[], T]], description: str) -> list[T]:
    """Return each job's result, in order.

    Jobs run wherever the surrounding `joblib.parallel_config` says, which may be another machine.
    So each must be picklable (a `functools.partial` of a module's function), carry its own seed,
    and use one thread.
    """
    with progress.task(description, len(jobs)) as advance:
        results = []
        for result in Parallel(return_as="generator", prefer="threads")(
            delayed(job)() for job in jobs
        ):
            results.append(result)
            advance(1)
    return results
