"""Where the jobs of a comparison run: on this machine, or on the workers of a Dask scheduler."""

import functools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager

from planner.comparing.jobs import Job, run_job
from planner.model.comparisons import PlannerRun
from planner.model.errors import UsageError

# An executor, and the function to give it with each job.
Pool = tuple[Executor, Callable[[Job], PlannerRun]]


@contextmanager
def on_this_machine(threads: int) -> Iterator[Pool]:
    """Leaving early ends the runs that are under way."""
    stop = threading.Event()
    executor = ThreadPoolExecutor(threads)
    try:
        yield executor, functools.partial(run_job, stop=stop)
    finally:
        stop.set()
        executor.shutdown(cancel_futures=True)


@contextmanager
def on_cluster(address: str) -> Iterator[Pool]:
    """The scheduler gives the jobs of a lost worker to another, and we hear of each only once."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        remedy = 'in a clone of this project, run: pip install ".[cluster]"'
        raise UsageError(f"a scheduler needs Dask: {remedy}") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            yield client.get_executor(pure=False), run_job
        except (CancelledError, KilledWorker) as error:
            raise UsageError(f"the cluster at {address} gave up a run: {error!r}") from error
