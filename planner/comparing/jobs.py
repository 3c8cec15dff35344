"""One run of a comparison. A job carries all that it needs, so any machine can do it."""

import functools
import hashlib
import threading

from planner.comparing.versions import version_of
from planner.external.attempts import attempt
from planner.external.processes import ProcessLimits, claim_cores
from planner.external.programs import Program, program_for
from planner.external.verdicts import Verdict, backed, judge
from planner.model.comparisons import PlannerRun
from planner.model.errors import TaskError
from planner.model.places import Source
from planner.model.results import Plan
from planner.model.value import Value
from planner.reading.tasks import read_task

# The version of a run whose planner changed while it ran. No planner has it, so it is not reused.
_MIXED_VERSION = "changed during the run"
_WARM_UP = (
    Source(
        "domain",
        "(define (domain lamp) (:requirements :strips) (:predicates (off ?x) (on ?x))"
        " (:action press :parameters (?x) :precondition (off ?x)"
        " :effect (and (on ?x) (not (off ?x)))))\n",
    ),
    Source(
        "problem",
        "(define (problem dark) (:domain lamp) (:objects a) (:init (off a)) (:goal (on a)))\n",
    ),
)


class Job(Value):
    """`comparison` names the jobs that must not share a core."""

    comparison: str
    task: str
    domain: str
    planner: str
    sources: tuple[Source, Source]
    time_limit: float
    memory_limit: int
    cores: int

    @functools.cached_property
    def fingerprint(self) -> str:
        texts = [source.text for source in self.sources]
        limits = (float(self.time_limit), self.memory_limit, self.cores)
        return hashlib.sha256(repr((texts, limits)).encode()).hexdigest()[:16]

    def run_of(self, verdict: Verdict, seconds: float, memory: int, version: str) -> PlannerRun:
        plan = verdict.plan
        return PlannerRun(
            *(self.task, self.domain, self.planner, verdict.status, seconds, memory),
            cost=plan.cost if plan else None,
            optimal=verdict.optimal,
            steps=tuple(plan.steps) if plan else (),
            note=verdict.note,
            version=version,
            fingerprint=self.fingerprint,
        )


def run_job(job: Job, stop: threading.Event | None = None) -> PlannerRun:
    program = program_for(job.planner, seconds=job.time_limit)
    # The cores stay claimed during validation, which would otherwise slow the next run.
    with claim_cores(job.cores, job.comparison) as cores:
        _warm_up(program, min(job.time_limit, 5))
        version = version_of(job.planner, job.comparison)
        answer = attempt(
            program, *job.sources, ProcessLimits(job.time_limit, job.memory_limit, cores), stop
        )
        if version != version_of(job.planner, job.comparison):
            version = _MIXED_VERSION
        task = functools.cache(lambda: read_task(*job.sources))
        try:
            verdict = backed(judge(answer, task), program, task)
        except TaskError as error:
            verdict = Verdict(error.status, note=f"its answer cannot be checked: {error}")
    return job.run_of(verdict, answer.seconds, answer.outcome.memory, version)


def claims_stand(job: Job, run: PlannerRun) -> bool:
    """Whether what a saved run says of optimality or unsolvability would be passed on today."""
    verdict = Verdict(run.status, None if run.cost is None else Plan((), run.cost), run.optimal)
    program = program_for(job.planner, seconds=job.time_limit)
    try:
        return backed(verdict, program, lambda: read_task(*job.sources)) == verdict
    except TaskError:
        return False


@functools.cache
def _warm_up(program: Program, seconds: float) -> None:
    """Fill the caches of bytecode and files, so that a planner's first run is like the rest."""
    attempt(program, *_WARM_UP, ProcessLimits(seconds))
