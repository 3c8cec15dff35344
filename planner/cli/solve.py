"""`plan DOMAIN PROBLEM`."""

from __future__ import annotations

import gc
import sys

from planner.api.solving import solve
from planner.api.tasks import load
from planner.cli.failures import CODES, exit_code, failure
from planner.cli.output import (
    OutputError,
    complain,
    leave,
    quietly,
    refuse_overwriting,
    save,
    say,
    say_json,
)
from planner.model.formulas import counted
from planner.solving.checks import check_options
from planner.solving.options import Options
from planner.views.mistakes import diagnostic_text
from planner.views.text import (
    comment,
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

    from planner.api.tasks import Task
    from planner.cli.options import Arguments
    from planner.cli.watch import Watch
    from planner.model.results import Plan, Progress, Result


class SolveCommand:
    """One solve. It keeps each plan as it is found, so that a signal or a limit loses none."""

    task: Task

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
        inputs = arguments["domain"], arguments["problem"]
        heuristic_file = (arguments["heuristic"] or "").rpartition(":")[0]
        refuse_overwriting([*inputs, heuristic_file], [arguments["plan_file"], arguments["html"]])
        if arguments["engine"] is None:
            check_options(Options(**self.options()))
        started = watch.elapsed()
        self.task = load(*inputs)
        self.read_seconds = watch.elapsed() - started
        stop = None
        try:
            watch.begin("solving")
            watch.delegate()
            result = solve(self.task, engine=arguments["engine"], **self.options())
            watch.stop()
        except BrokenPipeError:
            raise
        except (Exception, KeyboardInterrupt) as error:
            watch.stop()
            stop, result = error, failure(error)
            if result.diagnostics and not self.plans:
                raise
        result = self.completed(result)
        code = exit_code(result, stop)
        for write in (self.save_plans, self.show, self.save_page):
            try:
                write(result)
            except OutputError as error:
                complain(failure(error).diagnostics)
                code = CODES["output-error"]
        leave(code)

    def options(self) -> dict[str, Any]:
        arguments = self.arguments
        options = {name: arguments[name] for name in Options._fields if name in arguments}
        traced = arguments["trace"] or arguments["open_list"]
        return options | {
            "stages": arguments["stage"] or (),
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
            if self.arguments["plan_file"]:
                try:
                    save(self.arguments["plan_file"], plan_text(self.task, plan, "Plan"))
                except OutputError:
                    pass  # The search goes on. The last plan's failure is the one reported.

    def list_plan(self, plan: Plan) -> None:
        text = plan_text(self.task, plan, f"Plan {len(self.plans) + 1}")
        if not self.as_text:
            from planner.views.data import Encoded, json_text, plan_data

            self.encoded.append(Encoded(json_text(plan_data(plan))))
        if self.arguments["plan_file"] is not None:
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

    def save_plans(self, result: Result) -> None:
        if self.arguments["plan_file"] is not None and result.plans:
            save(self.arguments["plan_file"], self.plans_text(result))

    def save_page(self, result: Result) -> None:
        if self.arguments["html"] is not None:
            from planner.api.pictures import page

            save(self.arguments["html"], quietly(lambda: page(self.task, result, **self.options())))

    def show(self, result: Result) -> None:
        sys.set_int_max_str_digits(0)  # A count of plans can have any number of digits.
        if self.as_text:
            say(self.text(result))
            complain([found for found in result.diagnostics if found.severity == "error"])
        else:
            from planner.views.data import result_data

            if self.lists_plans:
                plans = self.encoded[: len(result.plans)]
                say_json(result_data(result.replace(plans=())) | {"plans": plans})
            else:
                say_json(result_data(result))

    def text(self, result: Result) -> str:
        warnings = [found for found in result.diagnostics if found.severity != "error"]
        text = comment(*map(diagnostic_text, warnings)) + verdict_text(result)
        if self.arguments["statistics"]:
            text += statistics_text(result)
        if not self.lists_plans and not self.arguments["count"]:
            return text + self.plans_text(result)
        finished = result.status in ("solved", "unsolvable", "no-plan-within-bound")
        return text + comment(counted(result.count, "plan") + " so far" * (not finished))
