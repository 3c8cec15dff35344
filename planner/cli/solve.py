"""`plan DOMAIN PROBLEM`, and `plan repair`."""

from __future__ import annotations

import gc
import sys

import planner
from planner.api.solving import REPAIR_OPTIONS, repair, solve
from planner.api.tasks import load
from planner.cli.failures import exit_code, failure, write_all
from planner.cli.options import Arguments, defaults
from planner.cli.output import OutputError, complain, leave, quietly, say, say_json
from planner.cli.watch import Watch
from planner.model.errors import mistake
from planner.model.formulas import counted
from planner.model.results import Plan, Progress, Result
from planner.model.task import Task
from planner.solving.checks import check_options
from planner.solving.options import Options
from planner.views.data import Encoded, json_text, plan_data, result_data
from planner.views.mistakes import diagnostic_text
from planner.views.text import (
    comment,
    exit_code_text,
    plan_heading,
    plan_text,
    plan_title,
    statistics_text,
    verdict_text,
    visit_text,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from planner.cli.destinations import Destination, Remaining


def solve_command(arguments: Arguments, watch: Watch) -> NoReturn:
    SolveCommand(arguments, watch).complete()


def repair_command(arguments: Arguments, watch: Watch) -> NoReturn:
    SolveCommand(defaults() | arguments, watch).complete()


class SolveCommand:
    """One solve. It keeps each plan as it is found, so that a signal or a limit loses none."""

    task: Task
    plan_file: Destination | None = None
    page: Destination | None = None

    def __init__(self, arguments: Arguments, watch: Watch) -> None:
        self.arguments = arguments
        self.watch = watch
        self.as_text = not arguments["json"]
        self.lists_plans = arguments["all"] or arguments["top"] is not None
        self.plans: list[Plan] = []
        # Listed plans are written out as they come: after a limit there is no time for it.
        self.texts: list[str] = []
        self.encoded: list[str] = []
        self.read_seconds = 0.0

    def complete(self) -> NoReturn:
        arguments, watch = self.arguments, self.watch
        if arguments["plan_file"] is not None or arguments["html"] is not None:
            self.find_destinations()
        if arguments["engine"] is None:
            check_options(Options(**self.options()))
        started = watch.elapsed()
        self.task = load(arguments["domain"], arguments["problem"])
        if arguments["after"] is not None:
            self.task = self.task_after(arguments["after"])
        self.read_seconds = watch.elapsed() - started
        stop = None
        try:
            watch.begin("solving")
            watch.delegate()
            result = self.result()
            watch.raise_postponed()
            watch.stop()
        except BrokenPipeError:
            raise
        except (Exception, KeyboardInterrupt) as error:
            watch.stop()
            stop, result = error, failure(error)
            if result.diagnostics and not self.plans:
                raise
        result = self.completed(result)
        leave(self.answer(result, exit_code(result, stop)))

    def task_after(self, actions: str) -> Task:
        from planner.api.situations import situation_after  # A plain solve has no need of it.

        try:
            return situation_after(self.task, actions).task
        except planner.InvalidPlan as failure:
            raise mistake(f"in --after, {failure}", failure.place) from None

    def result(self) -> Result:
        options, old = self.options(), self.arguments.get("plan")
        if old is None:
            return solve(self.task, engine=self.arguments["engine"], **options)
        from pathlib import Path  # A plain solve has no need of it.

        return repair(self.task, Path(old), **{name: options[name] for name in REPAIR_OPTIONS})

    def find_destinations(self) -> None:
        from planner.cli.destinations import destinations  # A plain solve writes no file.

        arguments = self.arguments
        heuristic_file = (arguments["heuristic"] or "").rpartition(":")[0]
        inputs = [arguments["domain"], arguments["problem"], heuristic_file]
        inputs += filter(None, [arguments["after"], arguments.get("plan")])
        if arguments["engine"] is not None:
            from planner.external.programs import named_files  # It loads importlib.metadata.

            inputs += named_files(arguments["engine"])
        self.plan_file, self.page = destinations(
            [arguments["plan_file"], arguments["html"]], inputs
        )
        if self.plan_file and self.plan_file.is_standard_output and self.as_text:
            self.plan_file = None  # The plan goes there anyway, and twice over it is no plan.

    def answer(self, result: Result, code: int) -> int:
        """Writes every output, and gives the exit code."""
        # Whoever has stopped the run does not want it to wait for the reader of a pipe.
        remaining = (lambda: 0.0) if result.status == "interrupted" else self.watch.remaining
        writes = [lambda: self.save_plans(result, remaining), lambda: self.show(result, code)]
        if self.plan_file and self.plan_file.is_stream:
            writes.reverse()  # What may have to wait for a reader must not hold up the rest.
        return write_all([*writes, lambda: self.save_page(result, remaining)]) or code

    def options(self) -> dict[str, Any]:
        arguments = self.arguments
        options = {name: arguments[name] for name in Options._fields if name in arguments}
        traced = arguments["trace"] or arguments["open_list"]
        return options | {
            "stages": arguments["stage"] or (),
            "always": arguments["always"] or (),
            "time_limit": self.watch.remaining(),
            "on_plan": self.on_plan,
            "on_progress": self.on_progress,
            # Text is written as the search goes, so there is no need to keep the trace.
            "trace": traced and not self.as_text,
            "observer": (lambda v: self.stream(visit_text(v))) if traced and self.as_text else None,
        }

    def stream(self, text: str) -> None:
        if self.as_text:
            if sys.stdout.isatty():
                self.watch.line.clear(self.watch.elapsed())
            say(text)

    def on_progress(self, progress: Progress) -> None:
        self.watch.on_progress(progress)
        if progress.phase == "searching" and not gc.isenabled():
            # A long search, or a user's heuristic, may leave cycles. The task need not be scanned.
            gc.freeze()
            gc.enable()

    def on_plan(self, plan: Plan) -> None:
        if self.lists_plans:
            self.list_plan(plan)
            return
        self.plans = [plan]
        if self.arguments["anytime"]:
            self.stream(comment(plan_heading(plan, f"Found after {self.watch.elapsed():.2f} s")))
            # A stream cannot take a plan back, so it gets only the last.
            if self.plan_file and not self.plan_file.is_stream:
                try:
                    self.plan_file.save(plan_text(self.task, plan, "Plan"), self.watch.remaining)
                except OutputError:
                    pass  # The search goes on. The last plan's failure is the one reported.

    def list_plan(self, plan: Plan) -> None:
        text = plan_text(self.task, plan, f"Plan {len(self.plans) + 1}")
        if not self.as_text:
            self.encoded.append(Encoded(json_text(plan_data(plan))))
        if self.plan_file:
            self.texts.append(text)
        self.plans.append(plan)
        self.stream(text)

    def completed(self, result: Result) -> Result:
        """With what only the command knows: the plans that a stop cut off, and the times."""
        if self.plans and not result.plans:
            result = result.replace(plans=tuple(self.plans), count=len(self.plans))
        seconds = {"read": self.read_seconds, **result.statistics.get("seconds", {})}
        seconds["total"] = self.watch.elapsed()
        seconds = {phase: round(spent, 6) for phase, spent in seconds.items()}
        return result.replace(statistics={**result.statistics, "seconds": seconds})

    def plans_text(self, result: Result) -> str:
        if self.lists_plans:
            return "".join(self.texts[: len(result.plans)])
        return plan_text(self.task, result.plan, plan_title(result)) if result.plan else ""

    def save_plans(self, result: Result, remaining: Remaining) -> None:
        if self.plan_file and result.plans:
            self.plan_file.save(self.plans_text(result), remaining)

    def save_page(self, result: Result, remaining: Remaining) -> None:
        if self.page:
            page = quietly(lambda: planner.page(self.task, result, **self.options()))
            self.page.save(page, remaining)

    def show(self, result: Result, code: int) -> None:
        sys.set_int_max_str_digits(0)  # A count of plans can have any number of digits.
        if self.as_text:
            say(self.text(result))
            if self.arguments["statistics"]:
                say(exit_code_text(code, follows_plan=bool(result.plans)))
            complain([found for found in result.diagnostics if found.severity == "error"])
        elif self.lists_plans:
            plans = self.encoded[: len(result.plans)]
            say_json(result_data(result.replace(plans=())) | {"plans": plans})
        else:
            say_json(result_data(result))

    def text(self, result: Result) -> str:
        warnings = [found for found in result.diagnostics if found.severity != "error"]
        text = comment(*map(diagnostic_text, warnings)) + verdict_text(result)
        if result.plan and result.kept is not None:
            text += comment(f"kept: {counted(result.kept, 'step')} of the old plan")
        if self.arguments["statistics"]:
            text += statistics_text(result, needs_proof=self.arguments["optimal"])
        if not self.lists_plans and not self.arguments["count"]:
            return text + self.plans_text(result)
        finished = result.status in ("solved", "unsolvable", "no-plan-within-bound")
        return text + comment(counted(result.count, "plan") + ("" if finished else " so far"))
