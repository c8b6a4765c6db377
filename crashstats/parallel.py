"""Independent fits, run through joblib so that the caller chooses cores or a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from threading import RLock

from crashstats import progress
from crashstats.errors import CrashstatsError

# Held for each import inside a job: two threads that import one library's parts can deadlock.
importing = RLock()

_CONNECT_TIMEOUT_S = 10
_cores: ContextVar[int | None] = ContextVar("cores", default=None)


def run_all[T](jobs: Sequence[Callable[[], T]], description: str) -> list[T]:
    """Return each job's result, in order.

    Jobs run wherever `workers` or a surrounding `joblib.parallel_config` says, which may be
    another machine. So each must be picklable (a `functools.partial` of a module's function),
    carry its own seed, and use one thread.
    """
    from joblib import Parallel, delayed

    pool = Parallel(_cores.get(), prefer="threads", return_as="generator")
    results = []
    with progress.task(description, len(jobs)) as advance:
        for result in pool(delayed(job)() for job in jobs):
            results.append(result)
            advance(1)
    return results


@contextmanager
def workers(cores: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Run the block's fits on that many local cores (all, by default), or on a Dask cluster."""
    with ExitStack() as stack:
        stack.callback(_cores.reset, _cores.set(cores or -1))
        if scheduler:
            stack.enter_context(_cluster(scheduler))
        yield


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Keep linear algebra on one thread, so that its sums do not depend on the core count."""
    import scipy.linalg  # noqa: F401  (a library must be loaded before it can be limited)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        yield


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    from joblib import parallel_config

    try:
        from distributed import Client

        client = Client(address, timeout=_CONNECT_TIMEOUT_S)  # type: ignore[no-untyped-call]
    except ImportError as error:
        raise CrashstatsError(
            '--scheduler needs Dask. Install crashstats with its extra: pip install ".[cluster]"'
        ) from error
    except (OSError, ValueError) as error:
        raise CrashstatsError(f"No Dask scheduler answers at {address}: {error}") from error
    with client, parallel_config(backend="dask"):
        yield
