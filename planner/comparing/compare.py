"""Tasks times planners, each run as its own program on cores of its own."""

import functools
import math
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import as_completed

from planner.comparing.executors import Pool, on_cluster, on_this_machine
from planner.comparing.jobs import Job, claims_stand
from planner.comparing.journal import Journal
from planner.comparing.task_lists import StrPath, find_tasks
from planner.comparing.versions import version_of
from planner.external.programs import installed_planners, split_planners
from planner.external.verdicts import NO_PLAN
from planner.model.comparisons import MEMORY_LIMIT, TIME_LIMIT, PlannerComparison, PlannerRun
from planner.model.errors import UsageError
from planner.reading.files import read_source
from planner.runtime.limits import usable_cores
from planner.solving.options import flag

# These may come from the machine, as from a missing library or a signal, so they are tried again.
_ACCIDENTS = ("internal-error", "interrupted")


def compare(
    tasks: StrPath | Iterable[StrPath],
    planners: str | Iterable[str] | None = None,
    *,
    optimal: bool = False,
    time_limit: float = TIME_LIMIT,
    memory_limit: int = MEMORY_LIMIT,
    jobs: int | None = None,
    cores: int = 1,
    root: StrPath | None = None,
    results: StrPath | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> PlannerComparison:
    """Run each planner, by default ours and every installed peer, on each task.

    `tasks` are folders, problem files and lists of tasks. `jobs` runs go at once, with `cores`
    each. `results` is a file that keeps each run, and from which unchanged runs are taken.
    `on_progress` hears how many runs are done, and of how many. Ctrl-C gives those done.
    """
    amounts = {"time_limit": time_limit, "memory_limit": memory_limit, "jobs": jobs, "cores": cores}
    for name, amount in amounts.items():
        if amount is not None and not 0 < amount < math.inf:
            raise UsageError(f"{flag(name)} must be a positive number")
    names = _planner_names(planners, optimal)
    read, comparison = functools.cache(read_source), uuid.uuid4().hex
    work = [
        Job(
            *(comparison, task.name, task.family, planner),
            (read(str(task.domain)), read(str(task.problem))),
            *(time_limit, memory_limit, cores),
        )
        for task in find_tasks([tasks] if isinstance(tasks, str | os.PathLike) else tasks, root)
        for planner in names
    ]
    journal = None if results is None else Journal(results)
    room = max(1, len(usable_cores()) // cores)
    runs: dict[tuple[str, str], PlannerRun] = {}
    try:
        with (
            on_cluster(scheduler) if scheduler else on_this_machine(min(jobs or room, room)) as pool
        ):
            for run in _runs(work, pool, journal):
                runs[run.task, run.planner] = run
                if on_progress:
                    on_progress(len(runs), len(work))
    except KeyboardInterrupt:
        pass
    done = tuple(runs[key] for job in work if (key := (job.task, job.planner)) in runs)
    return PlannerComparison(names, done, time_limit, memory_limit, cores, len(done) < len(work))


def _planner_names(planners: str | Iterable[str] | None, optimal: bool) -> tuple[str, ...]:
    if planners is None:
        planners = installed_planners(optimal)
    names = split_planners(planners) if isinstance(planners, str) else list(planners)
    if not names:
        raise UsageError("there is no planner to compare")
    if optimal:
        if any("{problem}" in name for name in names):
            raise UsageError("--optimal cannot configure a command template")
        names = [name if "--optimal" in name else f"{name} --optimal" for name in names]
    return tuple(dict.fromkeys(names))


def _runs(work: list[Job], pool: Pool, journal: Journal | None) -> Iterator[PlannerRun]:
    """Each job's run: first those that were saved and still stand, then the rest as they end."""
    executor, run_job = pool
    planners = list(dict.fromkeys(job.planner for job in work))
    found = executor.map(version_of, planners, [work[0].comparison] * len(planners))
    versions = dict(zip(planners, found, strict=True))
    saved = {
        (run.task, run.planner, run.fingerprint): run
        for run in (journal.runs if journal else ())
        if run.version == versions.get(run.planner) and run.status not in _ACCIDENTS
    }
    due = []
    for job in work:
        run = saved.get((job.task, job.planner, job.fingerprint))
        has_claim = run and (run.optimal or run.status in NO_PLAN)
        if run and (not has_claim or executor.submit(claims_stand, job, run).result()):
            yield run
        else:
            due.append(job)
    futures = [executor.submit(run_job, job) for job in due]
    for future in as_completed(futures):
        run = future.result()
        if journal:
            journal.add(run)
        yield run
